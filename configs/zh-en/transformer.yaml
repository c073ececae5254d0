# The Transformer as the engine, small enough for one core. It needs: pip install ".[transformer]"
extends: names.yaml

# Only the statistical engine needs these.
data: {tune: null}
decoder: null
grammar: null
features: null
language_models: null

engine:
  use: transformer
  width: 160
  encoder_layers: 2
  decoder_layers: 2
  subwords: 4000
  corpora: {news-docs: 2, news: 2, pdc-news: 2, ted: 0.25, iwslt: 0.25, lexicon: 0.3,
    transliterations: 0, places: 0}
  epochs: 1
  batch_size: 1500
  dropout: 0
