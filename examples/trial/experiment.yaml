# Each example, switched on from YAML alone.
base: system.yaml
metrics: {chrF: chrf}
rows:
  base: {}
  punctuation:
    add: {features: [punctuation]}
    set: {weights: {punctuation_added: -5}}
  clauses:
    add: {features: [clauses]}
    set: {weights: {across_clauses: -5}}
  focused:
    set:
      language_models.sport: {use: focused, words: [coach]}
      weights: {lm.main: 0.5, lm.sport: 1}
  one-topic:
    set:
      topics: {use: keywords, topics: [[教练, 学生]]}
      language_models.topic: {use: topic_mixture, background: 0}
      weights: {lm.topic: 2}
  keywords:
    from: one-topic
    set: {topics.topics: [[教练], [学生]]}
  patterns:
    set:
      names:
        tagger: {use: patterns, names: {LOC: 上海|Shanghai, ORG: \w\w大学}}
        pairer: joint
  suffixes:
    from: patterns
    set:
      names.translators: [{use: suffixes, patterns: {大学: "{} University"}}]
  repeats:
    add: {rerankers: [repeats]}
    set: {weights: {repeats: -5}}
