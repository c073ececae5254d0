"""Rerankers: `namt_register_rerankers`."""
