"""Builds the explanations of searched documents."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice, tee

import numpy as np
from numpy.typing import NDArray

from namt_core.hypotheses import Hypotheses
from namt_core.postprocessing import Renderer
from namt_core.reranking import Reranking, ScoredDocument
from namt_core.text import Document
from namt_core.translator import Translator
from namt_core.weights import LENGTH, SEARCH_SCORE
from namt_toolkit.explanation.features import FeatureValue, list_features
from namt_toolkit.explanation.forcing import (
    SCORE_TOLERANCE,
    Choice,
    append_hypothesis,
    force_line,
)
from namt_toolkit.explanation.names import list_mentions
from namt_toolkit.explanation.results import (
    Derivation,
    Explanation,
    ForcedResult,
    SentenceExplanation,
    Verdict,
)
from namt_toolkit.explanation.tracing import Trace, TracingEngine, split_text


@dataclass
class _TracedDocument:
    document: Document
    traces: list[Trace]
    targets: dict[int, str]
    """The given translations, by line index."""
    choices: dict[int, Choice] = field(default_factory=dict)
    """Their derivations, by sentence index."""
    failures: dict[int, ForcedResult] = field(default_factory=dict)
    """The unreachable translations, by line index."""

    def group_sentences(self) -> list[list[int]]:
        """Return the sentence indices of each line."""
        indices: list[list[int]] = [[] for _ in self.document.lines]
        for index, sentence in enumerate(self.document.sentences):
            indices[sentence.line_index].append(index)
        return indices

    def list_hypotheses(self, with_choices: bool) -> list[Hypotheses]:
        """Return the n-best lists, with each forced derivation that search missed as last row."""
        lists = [trace.hypotheses for trace in self.traces]
        for index, (trace, row) in self.choices.items() if with_choices else ():
            if trace is not self.traces[index]:
                addition = trace.hypotheses.take(np.array([row]))
                lists[index] = append_hypothesis(lists[index], addition)
        return lists


class Explainer:
    """Traces, force-decodes and reranks searched documents. `size` is their list size."""

    def __init__(self, translator: Translator, nbest: int) -> None:
        self.model = model = translator.model
        self.weights, self.nbest = translator.searcher.weights, nbest
        self.reranking = Reranking(model, model.weights)
        self.size = max(nbest, model.config.rerank_size if model.config.rerankers else 1)
        engine = model.engine
        self.tracer = (
            engine.create_tracer(self.weights) if isinstance(engine, TracingEngine) else None
        )

    def explain_documents(
        self,
        searched: Iterable[tuple[Document, list[Hypotheses]]],
        translations: Sequence[str] | None,
    ) -> Iterator[Explanation]:
        """Yield the explanation of each line. It is lazy unless a reranker adapts."""
        targets = iter(translations or ())
        traced = (self._trace_document(*item, targets) for item in searched)
        items, *copies = tee(traced, 3 if translations else 2)
        # A given translation must not affect the output, so lists with it are reranked separately.
        passes = [self._score_lists(copy, bool(index)) for index, copy in enumerate(copies)]
        for item, *features in zip(items, *passes, strict=True):
            for line_index, indices in enumerate(item.group_sentences()):
                yield self._explain_line(item, line_index, indices, features[0], features[-1])

    def _trace_document(
        self, document: Document, lists: list[Hypotheses], translations: Iterator[str]
    ) -> _TracedDocument:
        sentences, tracer = document.sentences, self.tracer
        if not tracer:
            return _TracedDocument(document, [Trace(nbest, lambda _: []) for nbest in lists], {})
        traces = [tracer.trace_search(document, sentence, self.size) for sentence in sentences]
        texts = enumerate(islice(translations, len(document.lines)))
        item = _TracedDocument(document, traces, {i: text for i, text in texts if text.strip()})
        indices_by_line = item.group_sentences()
        for line_index, text in item.targets.items():
            indices = indices_by_line[line_index]
            searched = [(sentences[index], traces[index]) for index in indices]
            result = force_line(self.model, tracer, document, searched, text)
            if isinstance(result, ForcedResult):
                item.failures[line_index] = result
            else:
                item.choices |= zip(indices, result, strict=True)
        return item

    def _score_lists(
        self, items: Iterable[_TracedDocument], with_choices: bool
    ) -> Iterator[list[NDArray]]:
        """Yield each document's reranking features, with the rows of `list_hypotheses`."""
        reranking, orders = self.reranking, deque[list[NDArray]]()

        def score_document(item: _TracedDocument) -> ScoredDocument:
            lists = item.list_hypotheses(with_choices)
            orders.append([np.argsort(-nbest.scores, kind="stable") for nbest in lists])
            return reranking.score(item.document, list(map(Hypotheses.take, lists, orders[-1])))

        scored = map(score_document, items)
        for _, _, features in reranking.adapt(list(scored)) if reranking.is_adaptive else scored:
            pairs = zip(features, orders.popleft(), strict=True)
            yield [matrix[np.argsort(order)] for matrix, order in pairs]

    def _explain_line(
        self,
        item: _TracedDocument,
        line_index: int,
        indices: list[int],
        features: list[NDArray],
        joint_features: list[NDArray],
    ) -> Explanation:
        sentences, best_lists, outputs, forced = [], [], [], []
        for index in indices:
            sentence, trace = item.document.sentences[index], item.traces[index]
            rows = self.reranking.rank_rows(features[index])[: self.nbest]
            best, joint = int(rows[0]), joint_features[index]
            derivations = [
                self._build_derivation(Choice(trace, row), features[index][row], row + 1)
                for row in rows.tolist()
            ]
            names = list_mentions(sentence, self.weights.dense, trace.hypotheses, best)
            tokens = [token.word for token in sentence.tokens]
            sentences.append(SentenceExplanation(tokens, names, derivations))
            best_lists.append((sentence, trace.hypotheses.take(rows[:1])))
            if choice := item.choices.get(index):
                row, rank = (choice.row, choice.row + 1) if choice.trace is trace else (-1, None)
                forced.append(self._build_derivation(choice, joint[row], rank))
                outputs.append(self._build_derivation(Choice(trace, best), joint[best], best + 1))
        line = item.document.lines[line_index]
        text = Renderer(self.model, self.weights, False).render_line(line, best_lists, 1)[0].text
        result = item.failures.get(line_index)
        if not result and line_index in item.targets:
            result = self._compare_derivations(item.targets[line_index], text, forced, outputs)
        return Explanation(line, text, sentences, result)

    def _build_derivation(self, choice: Choice, values: NDArray, rank: int | None) -> Derivation:
        (hypotheses, get_rules), row = choice
        weights = self.reranking.weights
        features = {
            name: FeatureValue(feature.value, feature.weight * weights[SEARCH_SCORE])
            for name, feature in list_features(self.model, self.weights, hypotheses, row).items()
        }
        for (name, weight), value in zip(weights.items(), values.tolist(), strict=True):
            if name != SEARCH_SCORE and (weight or name != LENGTH):
                label = f"rerank.{name}" if name in self.weights.dense else name
                features[label] = FeatureValue(value, weight)
        text = hypotheses.get_text(row, self.model.writer)
        score = float(self.reranking.compute_scores(values[None])[0])
        return Derivation(text, score, rank, features, get_rules(row))

    def _compare_derivations(
        self, target: str, text: str, forced: list[Derivation], outputs: list[Derivation]
    ) -> ForcedResult:
        totals: dict[str, float] = defaultdict(float)
        for sign, derivations in ((1, forced), (-1, outputs)):
            for derivation in derivations:
                for name, feature in derivation.features.items():
                    totals[name] += sign * feature.score
        differences = sorted(totals.items(), key=lambda item: -abs(item[1]))
        tokenizer = self.model.target_tokenizer
        verdict: Verdict = (
            "search_error" if sum(totals.values()) > SCORE_TOLERANCE else "model_error"
        )
        if split_text(target, tokenizer) == split_text(text, tokenizer):
            verdict = "same"
        return ForcedResult(
            target, verdict, forced, {n: d for n, d in differences if abs(d) > 1e-6}
        )
