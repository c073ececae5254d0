"""The named and weighted features of a hypothesis."""

from dataclasses import dataclass

from namt_core.hypotheses import Hypotheses
from namt_core.model import Model
from namt_core.weights import Weights


@dataclass(frozen=True)
class FeatureValue:
    """A feature's value and weight. The scores of a hypothesis's features sum to its score."""

    value: float
    weight: float

    @property
    def score(self) -> float:
        """The value times the weight."""
        return self.value * self.weight


def list_features(
    model: Model, weights: Weights, hypotheses: Hypotheses, row: int
) -> dict[str, FeatureValue]:
    """Return the nonzero dense features of `row`, and its sparse features that have a weight."""
    dense = zip(hypotheses.feature_names, hypotheses.features[row].tolist(), strict=True)
    features = {name: FeatureValue(value, weights.dense[name]) for name, value in dense if value}
    for prefix in sorted(hypotheses.sparse.keys() & weights.sparse.keys()):
        rows, keys, values = hypotheses.sparse[prefix]
        keys, values = keys[rows == row], values[rows == row]
        describe = model.get_component(f"feature.{prefix}").describe
        for key, weight in zip(keys, weights.sparse[prefix].lookup_keys(keys), strict=True):
            if weight:
                total = float(values[keys == key].sum())
                features[f"{prefix}.{describe(int(key))}"] = FeatureValue(total, float(weight))
    return features
