"""Models that are built on first use, and opened by name instead of by directory."""
