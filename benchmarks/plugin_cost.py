"""How much the example's rule and span features slow translation. Needs `pip install ./examples`.

python benchmarks/plugin_cost.py MODEL $NAMT_DATA/zh-en/tune.zh
"""

import time
from pathlib import Path

import typer

from namt_core import Translator
from namt_core.lines import read_lines

EXAMPLES = ["punctuation", "clauses"]


def main(model: Path, source: Path, lines: int = 300, rounds: int = 3) -> None:
    """Each round is reloaded, since rules are scored on first use. The fastest round counts."""
    text = read_lines(source)[:lines]
    model_features = [use.name for use in Translator.load(model).model.config.features]
    variants = {"neither": [], **{name: [name] for name in EXAMPLES}, "both": EXAMPLES}
    seconds: dict[str, list[float]] = {name: [] for name in variants}
    for _ in range(rounds):
        for name, added in variants.items():
            translator = Translator.load(model, overrides=[f"features={[*model_features, *added]}"])
            translator.translate(text[:1])
            start_time = time.process_time()
            translator.translate(text)
            seconds[name].append(time.process_time() - start_time)
    for name, times in seconds.items():
        print(f"{name}: {min(times):.2f} CPU-s ({min(times) / min(seconds['neither']) - 1:+.0%})")


if __name__ == "__main__":
    typer.run(main)
