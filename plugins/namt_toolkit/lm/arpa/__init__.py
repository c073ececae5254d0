"""ARPA files, the text format of backoff language models."""
