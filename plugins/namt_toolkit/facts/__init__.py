"""Facts that a translation must keep: quantities and word classes."""
