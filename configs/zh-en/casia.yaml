# The system of Du et al. (2006): phrase-based, with organizations as template variables.
extends: baseline.yaml

decoder: {use: phrase, max_deleted: 2}
features: []
grammar:
  features: [mutual_information, lexical]
  discounts: []
  provenance: null
  min_phrase_weight: null
  min_gapped_weight: null
  name_aware: false

language_models:
  main: {order: 4, prune: [0, 0, 1], name_classes: 5}
  news: null

names:
  types: [ORG]
  tagger:
    use: hybrid
    source_labels: [$NAMT_DATA/ner/zh.news.train.jsonl.gz, $NAMT_DATA/ner/zh.wiki.train.jsonl.gz]
    source_tagged:
      file: $NAMT_DATA/ner/zh.pku-pos.train.txt.gz
      names: {nr: PER, ns: LOC, nt: ORG}
    target_labels: [$NAMT_DATA/ner/en.train.jsonl.gz]
  pairer: joint
  # org_chunks passes the locations and people within a name to the other translators.
  translators:
    - mined
    - use: dictionary
      files: [$NAMT_DATA/names/places.tsv]
    - pinyin
    - org_chunks

proposers: [chinese_numbers, org_template, zero_fertility]

# The paper aligns with IBM Model 4, which takes hours in thot. It also starts from weights of 1,
# which reward insertion and deletion, and need many more passes.
tuning: {size: 200}
