# English to Chinese, from the news-like corpora and the lexicon of the zh-en systems.
source: {language: en, tokenizer: latin}
target: {language: zh, tokenizer: chinese, writer: chinese}

data:
  train:
    news-docs:
      source: $NAMT_DATA/zh-en/train/news-docs.en.gz
      target: $NAMT_DATA/zh-en/train/news-docs.zh.gz
      docs: $NAMT_DATA/zh-en/train/news-docs.docs.gz
      weight: 3
    news:
      source: $NAMT_DATA/zh-en/train/news.en.gz
      target: $NAMT_DATA/zh-en/train/news.zh.gz
      weight: 3
    commentary:
      source: $NAMT_DATA/zh-en/train/commentary.en.gz
      target: $NAMT_DATA/zh-en/train/commentary.zh.gz
      weight: 2
    un:
      source: $NAMT_DATA/zh-en/train/un.en.gz
      target: $NAMT_DATA/zh-en/train/un.zh.gz
      weight: 2
    pdc-ft-nyt:
      source: $NAMT_DATA/zh-en/train/pdc-ft-nyt.en.gz
      target: $NAMT_DATA/zh-en/train/pdc-ft-nyt.zh.gz
      docs: $NAMT_DATA/zh-en/train/pdc-ft-nyt.docs.gz
      weight: 2
    pdc-news:
      source: $NAMT_DATA/zh-en/train/pdc-news.en.gz
      target: $NAMT_DATA/zh-en/train/pdc-news.zh.gz
      docs: $NAMT_DATA/zh-en/train/pdc-news.docs.gz
      weight: 2
    ffn:
      source: $NAMT_DATA/zh-en/train/ffn.en.gz
      target: $NAMT_DATA/zh-en/train/ffn.zh.gz
      weight: 2
    lexicon:
      source: $NAMT_DATA/zh-en/train/lexicon.en.gz
      target: $NAMT_DATA/zh-en/train/lexicon.zh.gz
      lexicon: true
  tune:
    source: $NAMT_DATA/zh-en/tune.en
    references: [$NAMT_DATA/zh-en/tune.zh]
    docs: $NAMT_DATA/zh-en/tune.docs
  test:
    test:
      source: $NAMT_DATA/zh-en/test.en
      references: [$NAMT_DATA/zh-en/test.zh]
      docs: $NAMT_DATA/zh-en/test.docs

aligner: joint_hmm
decoder: hiero
grammar:
  provenance:
    lexicon: [lexicon]

features: [word_order]

language_models:
  main:
    use: ngram
    order: 5
    corpora: [news-docs, news, commentary, un, pdc-ft-nyt, pdc-news, ffn]

proposers: [english_numbers]

tuning:
  tuner: mert
  iterations: 4
  metrics: [{use: bleu, tokenize: zh}]
