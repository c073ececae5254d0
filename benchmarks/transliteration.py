"""How often a model's first answer for a foreign name is one of those listed.

python benchmarks/transliteration.py MODEL $NAMT_DATA/names/transliteration.test.tsv
"""

import time
from collections import defaultdict
from pathlib import Path

import typer

from namt_core.lines import iter_lines
from namt_core.storage.model_directory import load_model


def main(model: Path, pairs: Path, nbest: int = 10, translator: str | None = None) -> None:
    """Names are ranked as by `namt names translate --type PER`, or by `translator` alone."""
    expected = defaultdict(set)
    for source, target in (line.split("\t") for line in iter_lines(pairs)):
        expected[source].add(target.lower())
    loaded = load_model(model)
    proposer, normalize = loaded.name_proposer, loaded.source_tokenizer.normalize
    top1_count = topk_count = 0
    start_time = time.process_time()
    for source, targets in expected.items():
        name = normalize(source)
        ranked = (
            loaded.get_component(f"name_translator.{translator}").translate(name, "PER", nbest)
            if translator
            else proposer.rank_name(name, "PER", nbest).candidates
        )
        hits = [candidate.text.lower() in targets for candidate in ranked]
        top1_count, topk_count = top1_count + any(hits[:1]), topk_count + any(hits)
    seconds, count = time.process_time() - start_time, len(expected)
    print(f"{count:,} sources, {1000 * seconds / count:.1f} CPU ms each")
    print(
        f"first answer right: {top1_count / count:.1%}; "
        f"among the best {nbest}: {topk_count / count:.1%}"
    )


if __name__ == "__main__":
    typer.run(main)
