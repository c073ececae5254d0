# A model-written system of 24 pairs, with a planted fault for each example to fix.
# It has no tune set, so weights stay as they are given.
source: {language: zh, tokenizer: chinese}
target: {language: en, tokenizer: latin, writer: truecase}
data:
  train:
    planted: {tsv: train.tsv}
  test:
    faults: {source: test.zh, references: [test.en]}
aligner: {use: pharaoh, file: train.links}
# By default the engine would reject the planted rule that drops a negation.
engine: {use: statistical, preserve_facts: false}
decoder: hiero
language_models:
  main: {use: ngram, order: 2}
