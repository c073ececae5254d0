"""Online logistic regression over the context features of the truecaser."""

from string import Formatter

import numpy as np
from numpy.typing import NDArray

from namt_core.jit import no_allocation_kernel
from namt_core.search.hashing import EMPTY_HASH, extend_hash, hash_to_slot, next_slot
from namt_plugins.languages.latin.casing import FEATURE_TEMPLATES

FIELD_BITS = 19
"""A feature key has the template number and up to three fields of this many bits."""
MAX_SLOT_COUNT = 1 << 22
SLOT = np.dtype([("key", np.int64), ("weight", np.float32), ("squared_gradients", np.float32)])

_MAX_LOAD = 0.8
_LEARNING_RATE = 0.4
_MIN_ERROR = 0.05
"""An example with a smaller error adds no feature to the table."""
_TEMPLATE_FIELDS = [
    [int(field) for _, field, _, _ in Formatter().parse(template) if field]
    for template in FEATURE_TEMPLATES
]


class ContextTrainer:
    """Fits the weights with AdaGrad, in constant memory.

    Args:
        field_values: The text of each field id. There are at most `2 ** FIELD_BITS`.
        max_example_count: An upper bound on the number of examples, which sizes the table.
    """

    def __init__(self, field_values: list[str], max_example_count: int) -> None:
        self._field_values = field_values
        slot_count = min(MAX_SLOT_COUNT, 2 * len(FEATURE_TEMPLATES) * (max_example_count + 1))
        self._slots = np.zeros(slot_count, SLOT)
        self._free_count = int(_MAX_LOAD * slot_count)

    def add_examples(self, fields: NDArray, labels: NDArray) -> None:
        """Update the weights from int64[field, example] field ids and bool[example] labels."""
        keys = np.empty((len(FEATURE_TEMPLATES), len(labels)), np.int64)
        for number, indices in enumerate(_TEMPLATE_FIELDS):
            keys[number] = (number + 1) << 3 * FIELD_BITS
            for position, index in enumerate(indices):
                keys[number] |= fields[index] << position * FIELD_BITS
        found = np.empty(len(keys), np.int64)
        self._free_count = _update_weights(self._slots, self._free_count, keys, labels, found)

    def get_weights(self, max_count: int) -> dict[str, float]:
        """Return the `max_count` weights that matter most, by feature name."""
        slots = self._slots[self._slots["key"] != 0]
        importance = np.abs(slots["weight"]) * np.sqrt(slots["squared_gradients"])
        slots = slots[np.argsort(-importance, kind="stable")[:max_count]]
        weights = slots["weight"].astype(float).round(2).tolist()
        return dict(zip(map(self._format_feature, slots["key"].tolist()), weights, strict=True))

    def _format_feature(self, key: int) -> str:
        number = (key >> 3 * FIELD_BITS) - 1
        values = [""] * (max(_TEMPLATE_FIELDS[number]) + 1)
        for position, index in enumerate(_TEMPLATE_FIELDS[number]):
            values[index] = self._field_values[(key >> position * FIELD_BITS) % (1 << FIELD_BITS)]
        return FEATURE_TEMPLATES[number].format(*values)


@no_allocation_kernel
def _update_weights(
    slots: NDArray, free_count: int, keys: NDArray, labels: NDArray, found: NDArray
) -> int:
    """Make one update for each column of `keys`. Return how many more slots may be filled."""
    for example in range(len(labels)):
        for template in range(len(keys)):
            hash_value = extend_hash(EMPTY_HASH, keys[template, example])
            found[template] = hash_to_slot(hash_value, len(slots))
        log_odds = 0.0
        for template in range(len(keys)):
            slot, key = found[template], keys[template, example]
            while slots[slot]["key"] != 0 and slots[slot]["key"] != key:
                slot = next_slot(slot, len(slots))
            found[template] = slot
            log_odds += slots[slot]["weight"]
        error = labels[example] - 1 / (1 + np.exp(-log_odds))
        for template in range(len(keys)):
            record, key = slots[found[template]], keys[template, example]
            if record["key"] == 0 and free_count > 0 and abs(error) > _MIN_ERROR:
                record["key"] = key
                free_count -= 1
            if record["key"] == key:
                record["squared_gradients"] += error * error
                record["weight"] += (
                    _LEARNING_RATE * error / np.sqrt(1 + record["squared_gradients"])
                )
    return free_count
