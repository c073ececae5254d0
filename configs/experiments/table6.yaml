# Table 6 of Wang, Li and Ji: sparse features, name-aware ones, and name-aware LM adaptation.
# The adaptation is that of table5.yaml's last row, in two steps, because its BiRNNs need a GPU.
# The last row is namt's.
base: ../zh-en/names.yaml
seeds: [1, 2, 3]
metrics: {BLEU: {use: bleu, lowercase: true}, Name F1: name_f1}
rows:
  baseline-MT:
    config: ../zh-en/baseline.yaml
  baseline-NAMT:
    against: baseline-MT
  + sparse features:
    from: baseline-NAMT
    add: {features: [sparse]}
  ++ name-aware sparse features:
    from: + sparse features
    add: {features: [name_sparse]}
  +++ CL(NE) in search:
    from: ++ name-aware sparse features
    set:
      topics: {use: cluto, terms: names, k: 10}
      language_models.adapted: {use: topic_selected, background: 0}
      tuning.adaptive.iterations: 1
  ++++ BiRNNs:
    from: +++ CL(NE) in search
    set:
      rerank_size: 2000
      rerankers:
        - {use: birnn, held_out: 0.02, batch_words: 4000, epochs: 6, halve_after: 3}
        - {use: birnn_adapted, self_adapt: true}
  +++ related by names:
    from: ++ name-aware sparse features
    set:
      language_models.adapted: {use: related, corpora: [news-docs, news]}
      tuning.adaptive.iterations: 1
claims:
  Name-aware translation raises BLEU: {row: baseline-NAMT, reported: 0.75}
  Name-aware translation translates names better: {row: baseline-NAMT, metric: Name F1}
  Sparse features help: {row: + sparse features, reported: 0.75}
  Name-aware sparse features add to them: {row: ++ name-aware sparse features, reported: 0.35}
  Name-aware LM adaptation adds to both:
    {row: ++++ BiRNNs, against: ++ name-aware sparse features, reported: 1.1}
  The gains over baseline-NAMT add up to over 2:
    {row: ++++ BiRNNs, against: baseline-NAMT, above: 2, reported: 2.2}
  The gains over baseline-MT add up to 2.3:
    {row: ++++ BiRNNs, against: baseline-MT, above: 2.3, reported: 2.95}
  They do so even without the BiRNNs:
    {row: +++ CL(NE) in search, against: baseline-MT, above: 2.3}
  They do so with retrieval by names in place of topics and BiRNNs:
    {row: +++ related by names, against: baseline-MT, above: 2.3}
