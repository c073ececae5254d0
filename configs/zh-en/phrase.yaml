# The baseline with the phrase-based decoder and lexicalized reordering.
extends: baseline.yaml
decoder: phrase
features: [lexical_reordering]
