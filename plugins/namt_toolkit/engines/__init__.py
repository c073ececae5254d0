"""Shared parts of the engines whose backend translates plain text."""
