"""Lets systems that differ in late components share cached preprocessing and search."""
