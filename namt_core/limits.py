"""Input limits. Larger input is rejected immediately; within the limits, cost is linear."""

MAX_LINE_CHARACTERS = 1_000_000
MAX_FILE_LINE_CHARACTERS = 10_000_000
"""The limit for any text file. A translation or a JSON record is longer than its source line."""
MAX_NBEST = 10_000
MAX_NBEST_CHARACTERS = 4_000_000
"""The limit for the n-best size times the length of a line."""
MAX_UNSPLIT_TOKENS = 1000
"""The limit for a line that is not split, as in tuning and reranking. Its cost is quadratic."""
