# The demo without names. The corpus is model-written, and its people and firms are invented.
source: {language: zh, tokenizer: chinese}
target: {language: en, tokenizer: latin, writer: truecase}
data:
  train:
    news: {source: train.zh, target: train.en, docs: train.docs, weight: 10}
    words: {tsv: words.tsv, lexicon: true, weight: 10}
    cedict: {lexicon: true}  # `namt demo` writes the glosses, and sets `tsv`.
  tune: {source: tune.zh, references: [tune.en], docs: tune.docs}
# From one-word entries, a model with jumps would learn that words never move.
aligner: {use: thot, model: ibm1}
decoder: hiero
language_models:
  main: {use: ngram, order: 3}
proposers: [chinese_numbers]
tuning: {tuner: mert, metrics: [bleu], iterations: 4, size: 50}
