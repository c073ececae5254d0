# The "baseline-MT" of Wang, Li and Ji: Hiero with no name components.
source: {language: zh, tokenizer: chinese}
target: {language: en, tokenizer: latin, writer: truecase}

data:
  max_tokens: 160
  train:
    news-docs:
      source: $NAMT_DATA/zh-en/train/news-docs.zh.gz
      target: $NAMT_DATA/zh-en/train/news-docs.en.gz
      docs: $NAMT_DATA/zh-en/train/news-docs.docs.gz
      weight: 3
    news:
      source: $NAMT_DATA/zh-en/train/news.zh.gz
      target: $NAMT_DATA/zh-en/train/news.en.gz
      weight: 3
    commentary:
      source: $NAMT_DATA/zh-en/train/commentary.zh.gz
      target: $NAMT_DATA/zh-en/train/commentary.en.gz
      weight: 2
    un:
      source: $NAMT_DATA/zh-en/train/un.zh.gz
      target: $NAMT_DATA/zh-en/train/un.en.gz
      weight: 2
    tico:
      source: $NAMT_DATA/zh-en/train/tico.zh.gz
      target: $NAMT_DATA/zh-en/train/tico.en.gz
      docs: $NAMT_DATA/zh-en/train/tico.docs.gz
    ted:
      source: $NAMT_DATA/zh-en/train/ted.zh.gz
      target: $NAMT_DATA/zh-en/train/ted.en.gz
      docs: $NAMT_DATA/zh-en/train/ted.docs.gz
      max_tokens: 80  # Its many long pairs are slow to align, and are not news.
    iwslt:
      source: $NAMT_DATA/zh-en/train/iwslt.zh.gz
      target: $NAMT_DATA/zh-en/train/iwslt.en.gz
    pdc-ft-nyt:
      source: $NAMT_DATA/zh-en/train/pdc-ft-nyt.zh.gz
      target: $NAMT_DATA/zh-en/train/pdc-ft-nyt.en.gz
      docs: $NAMT_DATA/zh-en/train/pdc-ft-nyt.docs.gz
      weight: 2
    pdc-news:
      source: $NAMT_DATA/zh-en/train/pdc-news.zh.gz
      target: $NAMT_DATA/zh-en/train/pdc-news.en.gz
      docs: $NAMT_DATA/zh-en/train/pdc-news.docs.gz
      weight: 2
    ffn:
      source: $NAMT_DATA/zh-en/train/ffn.zh.gz
      target: $NAMT_DATA/zh-en/train/ffn.en.gz
      weight: 2
    wcc:
      source: $NAMT_DATA/zh-en/train/wcc.zh.gz
      target: $NAMT_DATA/zh-en/train/wcc.en.gz
    mlqe-wikipedia:
      source: $NAMT_DATA/zh-en/train/mlqe-wikipedia.zh.gz
      target: $NAMT_DATA/zh-en/train/mlqe-wikipedia.en.gz
    xquad:
      source: $NAMT_DATA/zh-en/train/xquad.zh.gz
      target: $NAMT_DATA/zh-en/train/xquad.en.gz
    tatoeba:
      source: $NAMT_DATA/zh-en/train/tatoeba.zh.gz
      target: $NAMT_DATA/zh-en/train/tatoeba.en.gz
    lexicon:
      source: $NAMT_DATA/zh-en/train/lexicon.zh.gz
      target: $NAMT_DATA/zh-en/train/lexicon.en.gz
      lexicon: true
    transliterations: {tsv: $NAMT_DATA/names/transliteration.train.tsv, lexicon: true}
    places: {tsv: $NAMT_DATA/names/places.tsv, lexicon: true}
  monolingual:
    bbc: {file: $NAMT_DATA/en/bbc.en.gz}
    us-news: {file: $NAMT_DATA/en/us-news.en.gz, docs: $NAMT_DATA/en/us-news.docs.gz}
    reuters-c50: {file: $NAMT_DATA/en/reuters-c50.en.gz, docs: $NAMT_DATA/en/reuters-c50.docs.gz}
    wmt-2008-2019: {file: $NAMT_DATA/en/wmt-2008-2019.en.gz}
  tune:
    source: $NAMT_DATA/zh-en/tune.zh
    references: [$NAMT_DATA/zh-en/tune.en, $NAMT_DATA/zh-en/tune.refB.en]
    docs: $NAMT_DATA/zh-en/tune.docs
    names: $NAMT_DATA/zh-en/tune.names.tsv
  test:
    test:
      source: $NAMT_DATA/zh-en/test.zh
      references: [$NAMT_DATA/zh-en/test.en, $NAMT_DATA/zh-en/test.refB.en]
      docs: $NAMT_DATA/zh-en/test.docs
      names: $NAMT_DATA/zh-en/test.names.tsv
    wmt22:
      source: $NAMT_DATA/zh-en/wmt22/news.zh
      references: [$NAMT_DATA/zh-en/wmt22/news.en, $NAMT_DATA/zh-en/wmt22/news.refB.en]
      docs: $NAMT_DATA/zh-en/wmt22/news.docs
      names: $NAMT_DATA/zh-en/wmt22/news.names.tsv

aligner: joint_hmm
decoder: hiero
grammar:
  provenance:
    news: [news-docs, news, commentary, pdc-ft-nyt, pdc-news, ffn]
    lexicon: [lexicon, transliterations, places]
  min_phrase_weight: 2
  min_gapped_weight: 3

features:
  - use: word_order
    in_domain: [news-docs, news, commentary, un, pdc-ft-nyt, pdc-news, ffn, wcc, mlqe-wikipedia]
  - paired_marks

language_models:
  main:
    use: ngram
    order: 5
    prune: [0, 0, 0, 1]
    corpora: [news-docs, news, commentary, un, tico, ted, iwslt, pdc-ft-nyt, pdc-news, ffn, wcc,
      mlqe-wikipedia, xquad, tatoeba]
  news:
    use: ngram
    order: 4
    prune: [0, 0, 0, 1]
    monolingual_fraction: 0.33
    corpora: [news-docs, news, commentary, un, pdc-ft-nyt, pdc-news, ffn, bbc, us-news, reuters-c50,
      wmt-2008-2019]

proposers: [chinese_numbers]

tuning:
  tuner: mert
  iterations: 4 # More fit the tune set better, but not its held-out half.
  metrics: [{use: bleu, lowercase: true}]
  sparse: {tuner: ridge}
