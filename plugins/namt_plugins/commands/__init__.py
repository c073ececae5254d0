"""Subcommands of `namt`."""
