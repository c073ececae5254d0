"""Name origin classifier: logistic regression on surname, shape and character features.

Weights are regularized toward a linguistic prior, so that few training names suffice.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from namt_plugins.name_translators.pinyin.spelling import Person, Romanizer
from namt_toolkit.names.matching import fold_name

_TRANSLITERATION_CHARACTERS = (
    "斯尔特克德拉里卡尼夫姆洛布罗格奥塞萨蒂诺迪埃莱纳托科普帕弗瓦兹茨什基耶伊阿巴戈切勒曼森逊顿"
    "烈鲁努穆杜库古佐佩皮扎乌沃舍赫肯坦丘泰内莫雷恩奇米利亚"
)
_PRIOR = {
    "person": 1.0,
    "person common": 1.0,
    "person double": 3.0,
    "word": 1.5,
    "word 4": -2.0,
    **{f"has {character}": -2.0 for character in _TRANSLITERATION_CHARACTERS},
}
_L2_PENALTY = 0.3
MAX_WORD_LENGTH = 4


def extract_person_features(person: Person, romanizer: Romanizer) -> list[str]:
    """Return the feature names of a name parsed as surname and given name."""
    surname, given_name = person.surnames[0], person.given_name
    shape = f"person {len(person.surnames)}+{len(given_name)}"
    kind = f"person {romanizer.surnames[surname]}"
    return [
        "person",
        shape,
        kind,
        f"surname {surname}",
        *_extract_character_features(given_name, "given"),
    ]


def extract_word_features(word: str) -> list[str]:
    """Return the feature names of a name written as a single word."""
    return [
        "word",
        f"word {len(word)}",
        f"first {word[0]}",
        *_extract_character_features(word, "word"),
    ]


def _extract_character_features(text: str, role: str) -> list[str]:
    return [f"{label} {c}" for c in text for label in ("has", role)] + [f"last {text[-1:]}"]


def compute_log_odds(features: Iterable[str], weights: Mapping[str, float]) -> float:
    """Return the log odds that the name is Chinese, assuming equal class priors."""
    return sum(weights.get(feature, 0.0) for feature in features)


def generate_examples(
    pairs: Iterable[tuple[str, str]], romanizer: Romanizer
) -> Iterator[tuple[list[str], bool]]:
    """Yield (features, is Chinese): true if the target is pinyin, false if it is another word."""
    for source, target in pairs:
        if not romanizer.can_read(source) or not 2 <= len(source) <= MAX_WORD_LENGTH:
            continue
        words = fold_name(target.replace("'", "")).split()
        person = romanizer.parse_person(source)
        if person and len(words) > 1:
            if sorted(words) == sorted(_fold_pinyin(romanizer.romanize_person(person)).split()):
                yield extract_person_features(person, romanizer), True
        elif len(words) == 1:
            is_pinyin = words[0] == _fold_pinyin(romanizer.romanize_word(source))
            yield extract_word_features(source), is_pinyin
            if person and not is_pinyin:
                yield extract_person_features(person, romanizer), False


def _fold_pinyin(pinyin: str) -> str:
    return fold_name(pinyin.replace("'", ""))


def train_classifier(labeled: Sequence[tuple[list[str], bool]]) -> dict[str, float]:
    """Return the feature weights that minimize the class-balanced, L2-regularized log loss."""
    from namt_toolkit.logistic_regression import fit_logistic_regression

    shapes = np.array([row[0] == "person" for row, _ in labeled], int)
    example_weights = _compute_example_weights(shapes, np.array([y for _, y in labeled], int))
    return fit_logistic_regression(labeled, example_weights, _L2_PENALTY, _PRIOR)


def _compute_example_weights(shapes: NDArray, labels: NDArray) -> NDArray:
    """Return example weights that balance the classes per shape: lists are mostly foreign."""
    counts = np.bincount(2 * shapes + labels, minlength=4).reshape(2, 2)
    return counts.min(axis=1)[shapes] / counts[shapes, labels]
