{% macro tokenizer(language) %}
{{ "chinese" if language == "zh" else "{use: latin, language: %s}" % (language | yaml) }}
{%- endmacro %}
# Train this system with: namt train THIS_FILE --out model
# `namt plugins` lists every component and its settings. Relative paths start at this file.

source:
  language: {{ source | yaml }}
  tokenizer: {{ tokenizer(source) }}
target:
  language: {{ target | yaml }}
  tokenizer: {{ tokenizer(target) }}
  writer: {{ "chinese" if target == "zh" else "truecase" }}  # Restores case and spacing.

data:
  encoding: {{ encoding | yaml }}
  max_tokens: 80  # A pair with a longer side is dropped, and counted.
  train:  # Any number of corpora: plain or compressed, paths or URLs.
    corpus:
{% for key, file in corpus.items() %}
      {{ key }}: {{ file | yaml }}
{% endfor %}
      weight: 1  # Raise it for the corpora that are most like your input.
    # dictionary: {tsv: words.tsv, lexicon: true}  # Words, not sentences.
  # monolingual:  # More text in the target language, for the language model.
  #   news: {file: news.txt.gz}
{% if tune %}
  tune:  # Sets the feature weights. Its sentences are kept out of training.
    source: {{ tune[0] | yaml }}
    references: [{{ tune[1] | yaml }}]
{% else %}
  # A tune set of about 1,000 sentences makes translations much better.
  # tune: {source: tune.source.txt, references: [tune.target.txt]}
{% endif %}
  # test:  # Kept out of training, and scored by `namt ablate`.
  #   mine: {source: test.source.txt, references: [test.target.txt]}

aligner: joint_hmm  # Or thot, which has eflomal and the IBM models.
decoder: hiero  # Or phrase.

{% set is_zh_en = (source, target) == ("zh", "en") %}
{% set is_en_zh = (source, target) == ("en", "zh") %}
language_models:
  main: {use: ngram, order: 5{{ ", name_classes: 5" if names else "" }}}

{% if names %}
names:
{% if is_en_zh %}
  # It needs no labels. With labeled text, `bilingual` is far better.
  tagger: gazetteer
{% else %}
  # It learns from the target side's capitalization. Labeled text makes it far more accurate.
  tagger: {use: bilingual, source_labels: [], target_labels: []}
{% endif %}
  pairer: joint
  translators: [mined, dictionary, {{ "pinyin, romanization, transliteration, org_chunks" if is_zh_en else "transliteration" if source == "zh" else "name_parts" if is_en_zh else "copy" }}]
{% else %}
# There are no name components. `namt init --names` adds a tagger and name translators.
{% endif %}
{% if is_zh_en or is_en_zh or names %}

proposers:
{% if is_zh_en %}
  - chinese_numbers  # Numbers, dates and units, by rule.
{% elif is_en_zh %}
  - english_numbers  # Numbers, dates and money, by rule.
{% endif %}
{% if names and is_zh_en %}
  - {use: name_spans, tagger: gazetteer}  # Names that the tagger missed, and abbreviations.
{% endif %}
{% if names %}
  - name_memory  # One translation of a name throughout a document.
{% endif %}
{% endif %}

features:
{% if pair_count >= min_word_order_pairs %}
  - word_order  # A small network that predicts word order and word choice.
{% else %}
  # - word_order  # Improves word order, with {{ "{:,}".format(min_word_order_pairs) }} sentence pairs or more.
{% endif %}
  - paired_marks  # Keeps quotation marks and brackets paired.

tuning:
  tuner: mert
  metrics: [{use: bleu, lowercase: true{{ ", tokenize: zh" if target == "zh" else "" }}}]
