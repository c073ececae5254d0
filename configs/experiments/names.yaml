# The name-aware grammar of section 3 of Wang, Li and Ji, in the whole system.
base: ../zh-en/names.yaml
seeds: [1, 2, 3]
warm_start: 1
metrics: {BLEU: {use: bleu, lowercase: true}, Name F1: name_f1}
rows:
  everything: {}
  less the name-aware grammar:
    set: {grammar.name_aware: false}
  with name-replaced text realigned:
    set: {grammar.realign: true}
claims:
  The name-aware grammar raises BLEU: {row: everything, against: less the name-aware grammar}
  The name-aware grammar translates names better:
    {row: everything, against: less the name-aware grammar, metric: Name F1}
  Realigning name-replaced text raises BLEU: {row: with name-replaced text realigned}
