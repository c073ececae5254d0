"""Language model tables, queries and ARPA files."""
