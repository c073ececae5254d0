site_name: namt
site_description: Statistical machine translation that gets names right
site_dir: build/site
use_directory_urls: false
exclude_docs: hooks/

theme:
  name: material
  font: false # No requests to other sites.
  features: [navigation.tabs, navigation.prune, content.code.copy]

hooks: [docs/hooks/generate_reference.py, docs/hooks/generate_experiments.py]

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [., plugins]
          options:
            docstring_style: google
            docstring_options: {warn_missing_types: false, returns_multiple_items: false}
            filters: ["!^_"]
            members_order: source
            merge_init_into_class: true
            show_if_no_docstring: true
            show_root_toc_entry: false
            show_signature_annotations: true
            show_source: false

markdown_extensions:
  - attr_list
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: {permalink: true}

validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

# The hook generates cli.md and components.md, and appends the API section.
nav:
  - Home: index.md
  - Tutorials:
      - tutorials/getting-started.md
      - tutorials/feature-function.md
      - tutorials/lm-provider.md
      - tutorials/topic-analyzer.md
      - tutorials/name-translator.md
      - tutorials/reranker.md
  - How-to guides:
      - how-to/translating.md
      - how-to/documents.md
      - how-to/glossaries.md
      - how-to/checking.md
      - how-to/built-in-model.md
      - how-to/neural-engines.md
      - how-to/english-to-chinese.md
      - how-to/server.md
      - how-to/experiments.md
      - how-to/explaining.md
      - how-to/extending-a-model.md
      - how-to/scoring.md
      - how-to/reranking.md
      - how-to/moses.md
      - how-to/cluster.md
      - how-to/memory.md
      - how-to/faults.md
      - how-to/packaging.md
      - how-to/contributing.md
  - Reference:
      - reference/configuration.md
      - reference/data.md
      - reference/privacy.md
      - reference/text.md
      - reference/facts.md
      - reference/names.md
      - reference/taggers.md
      - reference/grammars.md
      - reference/decoders.md
      - reference/word-order.md
      - reference/language-models.md
      - reference/topics.md
      - reference/tuning.md
      - reference/sparse-features.md
      - reference/birnn.md
      - reference/transformers.md
      - reference/plugins.md
      - reference/kinds.md
      - reference/lm-providers.md
      - reference/contract-checks.md
      - reference/terms.md
      - reference/results.md
      - reference/experiments.md
      - reference/benchmarks.md
      - reference/corpora.md
      - reference/cli.md
      - reference/components.md
  - Design:
      - design/architecture.md
      - design/search.md
      - design/kernels.md
      - design/reproducibility.md
      - design/papers.md
