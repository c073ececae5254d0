"""Reading, filtering and storing training corpora."""
