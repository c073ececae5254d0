# The best system for two cores: names, an adapted language model and two rerankers.
# It needs two extras: pip install ".[birnn,huggingface]"
extends: names.yaml

language_models:
  adapted: {use: related, corpora: [news-docs, news]}

rerank_size: 300
rerankers:
  - use: joint_lstm
    corpora: {ted: 0.3, iwslt: 0.3}
    classes: 64
    source_words: 40000
    target_words: 20000
    held_out: 0.02
    dropout: 0.15
    epochs: 4
    halve_after: 2
  - {use: causal_lm, model: distilbert/distilgpt2, context_size: 5, max_cost: 4, shortlist: 8000}
