"""Model directories: their manifest, atomic replacement and locks."""
