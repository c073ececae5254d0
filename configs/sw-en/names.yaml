# Swahili has no labels: its tagger learns from English labels, projected across the word links.
extends: baseline.yaml

names:
  tagger:
    use: bilingual
    target_labels: [$NAMT_DATA/ner/en.train.jsonl.gz]
  pairer: joint
  translators: [mined, dictionary, copy]

language_models:
  main: {name_classes: 5}

proposers: [name_memory]
