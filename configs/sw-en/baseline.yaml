# Swahili to English: a second language pair, with no Chinese plugin.
source: {language: sw, tokenizer: {use: latin, language: sw}}
target: {language: en, tokenizer: latin, writer: truecase}

data:
  train:
    news:
      source: $NAMT_DATA/sw-en/train.sw.gz
      target: $NAMT_DATA/sw-en/train.en.gz
  monolingual:
    bbc: {file: $NAMT_DATA/en/bbc.en.gz}
  tune:
    source: $NAMT_DATA/sw-en/tune.sw
    references: [$NAMT_DATA/sw-en/tune.en]
  test:
    test:
      source: $NAMT_DATA/sw-en/test.sw
      references: [$NAMT_DATA/sw-en/test.en]

aligner: thot
decoder: hiero
features: [word_order, paired_marks]

language_models:
  main: {use: ngram, order: 5}

tuning:
  tuner: mert
  metrics: [{use: bleu, lowercase: true}]
  iterations: 4
