"""Reads, translates and writes files through the `document_format` components."""
