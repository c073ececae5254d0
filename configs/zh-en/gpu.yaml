# full.yaml with longer lists and larger networks, for a GPU. It has not been trained.
# It needs three extras: pip install ".[birnn,huggingface,transformer]"
extends: full.yaml

rerank_size: 500
rerankers:
  - {use: joint_lstm, hidden: 384, classes: 64, held_out: 0.02, dropout: 0.3, halve_after: 3}
  - {use: causal_lm, model: openai-community/gpt2}
  - &transformer
    use: transformer
    width: 384
    encoder_layers: 4
    decoder_layers: 3
    corpora: {news-docs: 2, news: 2, pdc-news: 2, ted: 0.7, iwslt: 0.7, lexicon: 0.5}
    epochs: 12
    batch_size: 10000
    dropout: 0.2
    learning_rate: 0.003
  - {<<: *transformer, use: transformer_r2l}
  - {<<: *transformer, use: transformer_reverse}
