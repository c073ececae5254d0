# Table 5 of Wang, Li and Ji: reranking 2,000-best lists with BiRNN language models that read all
# of the parallel text. It needs a GPU to finish in under a day.
base: ../zh-en/names.yaml
seeds: [1, 2, 3]
metrics:
  BLEU: {use: bleu, lowercase: true}
  Name F1: name_f1
rows:
  CL(NE) in search:
    set:
      topics: {use: cluto, terms: names, k: 10}
      language_models.adapted: {use: topic_selected, background: 0}
      tuning.adaptive.iterations: 1
  + single BiRNN:
    from: CL(NE) in search
    set:
      rerank_size: 2000
      rerankers:
        - {use: birnn, held_out: 0.02, batch_words: 4000, epochs: 6, halve_after: 3}
  + CL(NE) BiRNNs:
    from: + single BiRNN
    set: {rerankers.birnn.rerank: false}
    add: {rerankers: [{use: birnn_adapted, self_adapt: true}]}
  + CL(All) BiRNNs:
    from: + CL(NE) BiRNNs
    against: + single BiRNN
    set: {rerankers.birnn_adapted.analyzer: {use: cluto, terms: words, k: 25}}
  + single and CL(NE) BiRNNs:
    from: + CL(NE) BiRNNs
    against: + single BiRNN
    set: {rerankers.birnn.rerank: true}
claims:
  BiRNN reranking helps: {row: + single BiRNN, reported: 0.35}
  Topic BiRNNs beat the single one: {row: + CL(NE) BiRNNs, reported: 0.4}
  Names beat all words for topic BiRNNs:
    {row: + CL(NE) BiRNNs, against: + CL(All) BiRNNs, reported: 0.2}
  Both BiRNNs together beat the single one: {row: + single and CL(NE) BiRNNs, reported: 0.6}
