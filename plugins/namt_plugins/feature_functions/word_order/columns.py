"""The features of `word_order`: their initial weights, and the index of each."""

WEIGHTS = {
    "order.near": 0.19,
    "order.far": 0.05,
    "order.expected": 0.14,
    "order.punctuation": -0.2,
    "order.phrase": 0.2,
    "order.cut_brackets": -0.5,
    "order.straight": -0.45,
    "order.inverted": -0.58,
    "context.word": 0.45,
    "context.unlinked": 0.19,
    "context.unlinked_prior": -0.24,
}

NEAR, FAR, EXPECTED, PUNCTUATION = range(4)
PAIR_FEATURE_COUNT = 4
"""The first features are sums over the token pairs that a rule swaps."""
PHRASE_SCORE, CUT_BRACKETS, STRAIGHT, INVERTED = range(4, 8)
WORD_CHOICE, UNLINKED_GAIN, UNLINKED_PRIOR = range(8, 11)
