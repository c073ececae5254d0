"""Executors, which decide where work runs."""
