# Table 5 of Du et al., and two of their design choices. No claim needs the paper's row (3).
base: ../zh-en/casia.yaml
set: {decoder.pop_limit: 200, tuning.size: 100}
seeds: [1, 2, 3]
warm_start: 3
metrics: {BLEU: {use: bleu, lowercase: true}, NIST: {use: nist, lowercase: true}, Name F1: name_f1}
rows:
  (1) 3-gram:
    remove: [names, proposers.org_template]
    set: {language_models.main.order: 3}
  (2) 4-gram:
    from: (1) 3-gram
    set: {language_models.main.order: 4}
  (4) 4-gram, ORG templates:
    against: (2) 4-gram
  (2) with relative frequencies:
    from: (2) 4-gram
    set: {grammar.features: [relative_frequency, lexical]}
  (2) without zero-fertility words:
    from: (2) 4-gram
    remove: [proposers.zero_fertility]
    set: {decoder.max_deleted: 0}
claims:
  A 4-gram language model beats a 3-gram one: {row: (2) 4-gram, reported: 0.57}
  Organization templates raise BLEU: {row: "(4) 4-gram, ORG templates", reported: 3.18}
  The paper's phrase probabilities beat relative frequencies:
    {row: (2) 4-gram, against: (2) with relative frequencies}
  Zero-fertility words raise BLEU: {row: (2) 4-gram, against: (2) without zero-fertility words}
