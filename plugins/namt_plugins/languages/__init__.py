"""Tokenizers, writers and static knowledge, by language."""
