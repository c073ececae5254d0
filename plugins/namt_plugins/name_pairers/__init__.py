"""Name pairers, which mine name pairs from parallel text."""
