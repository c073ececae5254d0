"""The `spacy` tagger. spaCy gives no probabilities, so every confidence is 1."""

from pathlib import Path

import spacy

from namt_core.errors import NamtError
from namt_toolkit.names.pretrained_tagger import EntityRecognizer, PretrainedTagger


class SpacyTagger(PretrainedTagger):
    """Tags names with spaCy pipelines."""

    def load_recognizer(self, name: str) -> EntityRecognizer:
        """Load an installed pipeline or a pipeline directory."""
        # Pass other names as paths: spaCy would import any package of that name.
        installed = name in spacy.util.get_installed_models()
        try:
            pipeline = spacy.load(name if installed else Path(name))
        except (OSError, ValueError) as error:
            raise NamtError(
                f"Cannot load the spaCy pipeline '{name}': {error} "
                f"Specify its directory, or run: python -m spacy download {name}"
            ) from error
        return lambda lines: (
            [(entity.start_char, entity.end_char, entity.label_, 1.0) for entity in document.ents]
            for document in pipeline.pipe(lines)
        )
