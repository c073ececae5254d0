"""File formats of glossaries."""
