# The demo with names. The labels are those of the training text, model-labelled.
extends: baseline.yaml
names:
  # `namt demo` sets `source_labels`, to labels.zh.jsonl with CC-CEDICT's people put in.
  tagger: {use: bilingual, target_labels: [labels.en.jsonl]}
  pairer: joint
  translators: [mined, dictionary, pinyin, transliteration, org_chunks]
proposers: [chinese_numbers, name_memory]
