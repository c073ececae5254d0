from decimal import Decimal

import pytest

from namt_plugins.languages.latin.language import English


@pytest.mark.parametrize(
    ("text", "values", "currency"),
    [
        ("US$1.4 billion", ["1400000000"], "USD"),
        ("three to five million yuan", ["3000000", "5000000"], "CNY"),
        ("one hundred and five thousand", ["105000"], None),
        ("half a million rubles", ["500000"], "RUB"),
        ("the twenty-first", ["21"], None),
        ("June 3 at 3:15 pm", ["6", "3", "15", "15"], None),
        ("two thirds", ["2"], None),
    ],
)
def test_find_quantities_english_text_returns_values(text, values, currency):
    quantities = English().find_quantities(text)
    assert all(Decimal(v) in q.values for v, q in zip(values, quantities, strict=True))
    assert quantities[-1].currency == currency
