# Table 4 of Wang, Li and Ji: adapting the decoding language model. The `related` rows are namt's.
# Each adapted row gets one joint tuning pass. Each k has the lowest tune-set perplexity among 10,
# 25, 50 and 100 (benchmarks/adaptation.py topics). LDA selects its k in training.
base: ../zh-en/names.yaml
seeds: [1, 2, 3]
metrics:
  BLEU: {use: bleu, lowercase: true}
  Name F1: name_f1
rows:
  baseline-NAMT: {}
  + CL(NE):
    from: baseline-NAMT
    set:
      topics: {use: cluto, terms: names, k: 10}
      language_models.adapted: {use: topic_selected, background: 0}
      tuning.adaptive.iterations: 1
  + CL(All):
    from: + CL(NE)
    against: baseline-NAMT
    set: {topics.terms: words, topics.k: 25}
  + LDA(NE):
    from: baseline-NAMT
    set:
      topics: {use: lda, terms: names, k: [10, 25, 50]}
      language_models.adapted: {use: topic_mixture, background: 0}
      tuning.adaptive.iterations: 1
  + random topics:
    from: baseline-NAMT
    set:
      topics: {use: random, k: 10}
      language_models.adapted: {use: topic_selected, background: 0}
      tuning.adaptive.iterations: 1
  + related by names:
    from: baseline-NAMT
    set:
      language_models.adapted: {use: related, corpora: [news-docs, news]}
      tuning.adaptive.iterations: 1
  + related at random:
    from: + related by names
    against: baseline-NAMT
    set: {language_models.adapted.terms: random}
claims:
  A topic LM chosen by names helps: {row: + CL(NE), reported: 0.45}
  Names beat all words for topics: {row: + CL(NE), against: + CL(All), reported: 0.2}
  Clustering beats LDA: {row: + CL(NE), against: + LDA(NE), reported: 0.1}
  Topics by names beat random topics: {row: + CL(NE), against: + random topics}
  Documents retrieved by names help: {row: + related by names}
  Retrieval by names beats random documents of the same corpora:
    {row: + related by names, against: + related at random}
