# Adds names. The lists are those of the zh-en systems, which `dictionary` reads in reverse.
extends: baseline.yaml

names:
  tagger:
    use: bilingual
    source_labels: [$NAMT_DATA/ner/en.train.jsonl.gz]
    target_labels: [$NAMT_DATA/ner/zh.news.train.jsonl.gz, $NAMT_DATA/ner/zh.wiki.train.jsonl.gz]
  pairer: joint
  translators:
    - mined
    - use: dictionary
      lists:
        - $NAMT_DATA/names/bilingual/wikidata-entities.tsv.gz
        - $NAMT_DATA/names/bilingual/wikipedia-titles.tsv.gz
        - $NAMT_DATA/names/bilingual/wikidata-name-words.tsv.gz
        - $NAMT_DATA/names/bilingual/cedpane.tsv.gz
        - $NAMT_DATA/names/bilingual/geonames.tsv.gz
        - $NAMT_DATA/names/bilingual/cldr.tsv.gz
        - $NAMT_DATA/names/bilingual/ror.tsv.gz
        - $NAMT_DATA/names/bilingual/brands.tsv.gz
        - $NAMT_DATA/names/bilingual/companies.tsv.gz
        - $NAMT_DATA/names/bilingual/government.tsv.gz
        - $NAMT_DATA/names/transliteration.train.tsv
    - name_parts

language_models:
  main: {name_classes: 5}

proposers: [english_numbers, name_memory]
