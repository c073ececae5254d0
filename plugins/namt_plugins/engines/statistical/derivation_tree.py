"""Converts a derivation's options to a tree of readable rules."""

from collections import deque
from typing import NamedTuple

from numpy.typing import NDArray

from namt_core.hypotheses import Hypotheses
from namt_core.model import Model
from namt_core.postprocessing import RULES_ORIGIN
from namt_core.search.task import NONE, SearchTask
from namt_core.text import Sentence
from namt_core.weights import Weights
from namt_toolkit.explanation.features import list_features
from namt_toolkit.explanation.tracing import RuleApplication, format_symbols
from namt_toolkit.search.forced import list_target_sides
from namt_toolkit.search.lattice import Lattice


class SentenceRules(NamedTuple):
    """What defines the options of one searched sentence."""

    model: Model
    weights: Weights
    sentence: Sentence
    lattice: Lattice
    task: SearchTask

    def build_tree(self, options: NDArray, option_features: Hypotheses) -> list[RuleApplication]:
        """Return the outermost rules of `options`, which are int64 and in preorder.

        `option_features` has a row for each option.
        """
        table = self.task.option_table
        sides, pending_rows = list_target_sides(table, options), deque(range(len(options)))

        def build_node() -> RuleApplication:
            row = pending_rows.popleft()
            option, symbols = table.options[options[row]], sides.row(row).tolist()
            match, children, words = table.matches[option["match"]], [], []
            for symbol in symbols:
                if symbol < 0:
                    children.append(build_node())
                words.append(children[-1].text if symbol < 0 else self._get_word(symbol))
            features = list_features(self.model, self.weights, option_features, row)
            start, end, rules = int(match["start"]), int(match["end"]), self.model.rules
            if option["rule"] != NONE:
                source_symbols = rules.sources.row(match["group"]).tolist()
                source = format_symbols(source_symbols, rules.source_vocabulary.words.__getitem__)
                origin, count = RULES_ORIGIN, float(rules.counts[option["rule"]])
            elif children:
                source, origin, count = "[X1] [X2]", "bracketing", None
            else:
                source = " ".join(token.word for token in self.sentence.tokens[start:end])
                proposal = self.sentence.proposals[self.lattice.origins[option["first_filler"]]]
                origin, count = proposal.origin, None
            return RuleApplication(
                start,
                end,
                source,
                format_symbols(symbols, self._get_word),
                " ".join(words),
                origin,
                count,
                sum(feature.score for feature in features.values()),
                {name: feature.value for name, feature in features.items()},
                children,
            )

        roots = []
        while pending_rows:
            roots.append(build_node())
        return roots

    def _get_word(self, word: int) -> str:
        words = self.model.rules.target_vocabulary.words
        if word < len(words):
            return words[word]
        return self.lattice.local_words[word - len(words)].text.strip()
