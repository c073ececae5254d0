"""The `transformer` engine."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from namt_core.model import Model
from namt_core.text import TokenKind, Word
from namt_core.training_data import TrainingData
from namt_plugins.rerankers.transformer import EngineSettings
from namt_plugins.rerankers.transformer.beam_search import Phrase, search_beam
from namt_plugins.rerankers.transformer.network import Transformer
from namt_plugins.rerankers.transformer.subwords import PLACEHOLDERS, RESERVED_COUNT
from namt_plugins.rerankers.transformer.term_examples import TermExampleEncoder, format_hint
from namt_plugins.rerankers.transformer.training import Trainer, create_network
from namt_toolkit.engines.enforcement import Backend
from namt_toolkit.engines.terms import Term
from namt_toolkit.engines.text_engine import TextEngine


class TransformerEngine(TextEngine):
    """Translates lowercase tokens by beam search. The model's writer restores case and spacing."""

    def __init__(self, settings: EngineSettings) -> None:
        self._settings = settings
        self.masks_terms = "placeholders" in settings.terms

    def train(self, data: TrainingData, output_directory: Path) -> None:
        """Train the subword models and the network, on examples with hints and placeholders."""
        text, settings = data.text, self._settings
        network = create_network(settings, text.source, text.target, output_directory, data.seed)
        Trainer(network, settings, data).train(TermExampleEncoder(network, data), output_directory)

    def load(self, model_directory: Path, model: Model) -> None:
        """Bind the engine to `model` and to its trained files."""
        super().load(model_directory, model)
        self._directory = model_directory

    def create_backend(self) -> Backend:
        """Load the network."""
        network = Transformer.load(self._settings, self._directory)
        return _TransformerBackend(network, self.model, self._settings)


class _TransformerBackend:
    def __init__(self, network: Transformer, model: Model, settings: EngineSettings) -> None:
        self._network, self._model, self._settings = network, model, settings

    def translate_text(
        self, text: str, terms: Sequence[Term], placeholders: Sequence[str]
    ) -> list[str]:
        if len(placeholders) > len(PLACEHOLDERS):
            return []
        masks: dict[str, Phrase] = {key: (PLACEHOLDERS[i],) for i, key in enumerate(placeholders)}
        targets = {term: self._encode_target(term.target) for term in terms}
        targets = {term: phrase for term, phrase in targets.items() if phrase}
        constraints = list(masks.values())
        replacements = [(text.index(key), text.index(key) + len(key), masks[key]) for key in masks]
        for term, phrase in targets.items():
            if "hints" in self._settings.terms:
                hint = format_hint(self._encode_source(term.source), phrase)
                replacements.append((term.start, term.end, tuple(hint)))
            if "constraints" in self._settings.terms and term.is_enforced:
                constraints.append(phrase)
        source, offset = [], 0
        for start, end, subwords in [*sorted(replacements), (len(text), len(text), ())]:
            source += [*self._encode_source(text[offset:start]), *subwords]
            offset = end
        outputs = search_beam(self._network, source, self._settings.beam_size, constraints)
        spellings = {phrase: term.target for term, phrase in targets.items()}
        spellings |= {phrase: key for key, phrase in masks.items()}
        write = self._model.writer.write
        return ["".join(write(list(self._decode_words(output, spellings)))) for output in outputs]

    def _encode_source(self, text: str) -> list[int]:
        words = [token.word for token in self._model.source_tokenizer.tokenize(text)]
        return list(self._network.input_subwords.encode_words(words).values.tolist())

    def _encode_target(self, text: str) -> Phrase:
        words = [token.word for token in self._model.target_tokenizer.tokenize(text)]
        return tuple(self._network.output_subwords.encode_words(words).values.tolist())

    def _decode_words(self, output: Phrase, spellings: dict[Phrase, str]) -> Iterator[Word]:
        """Yield the words of `output`. A key of `spellings` becomes its value, with its case."""
        subwords, start, end = self._network.output_subwords, 0, 0
        phrases = sorted(spellings, key=len, reverse=True)
        while end < len(output):
            matches = (
                phrase
                for phrase in phrases
                if output[end : end + len(phrase)] == phrase
                and (
                    phrase[0] < RESERVED_COUNT
                    or all(map(subwords.is_word_start, output[end + len(phrase) :][:1]))
                )
            )
            if phrase := next(matches, None):
                yield from map(Word, subwords.decode_words(output[start:end]))
                yield Word(spellings[phrase], TokenKind.VERBATIM)
                start = end = end + len(phrase)
            else:
                end += 1
        yield from map(Word, subwords.decode_words(output[start:]))
