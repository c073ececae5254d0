"""Search speed and model score, side by side with Moses2, on one thread.

Both decode the same sentences with the same rules, language models and weights. Features that Moses
lacks are disabled on both sides. Moses2 uses its binary formats. Times are CPU seconds without
loading; every namt run starts with empty caches. The two run alternately, and each run's figure is
the median of the rounds. namt is timed twice: on tokens, as Moses2 is, and from raw text to text.
"""

import argparse
import json
import time
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import mean, median

import numpy as np

from moses_decoder import prepare_moses, time_moses
from namt_core import Translator
from namt_core.contracts import ArpaWriter, SpanFeature, SparseSpanFeature
from namt_core.lines import iter_lines
from namt_core.postprocessing import Renderer
from namt_core.preprocessing import prepare_document
from namt_core.storage.model_directory import load_model


def list_common_overrides(model):
    """Return the overrides that disable what Moses cannot compute."""
    functions = model.get_components("feature")
    retained = [
        {"use": use.name, **use.settings.model_dump(mode="json")}
        for use in model.config.features
        if not isinstance(functions[use.name], SpanFeature | SparseSpanFeature)
    ]
    removed = [
        f"language_models.{name}=null"
        for name, lm in model.get_components("language_model").items()
        if lm.adaptive or not isinstance(lm, ArpaWriter)
    ]
    return [f"features={json.dumps(retained)}", "rerankers=[]", *removed]


def is_comparable(model, line):
    """Return false for a blank line, and for one with a proposal that is too long for Moses."""
    sentences = prepare_document(model, [line], split=False).sentences
    widths = (p.end - p.start for sentence in sentences for p in sentence.proposals)
    return bool(sentences) and max(widths, default=0) <= model.decoder.max_span


def prefetch_arrays(value):
    """Moses2 reads its tables while it loads. namt maps them, and would pay during search."""
    if isinstance(value, np.ndarray):
        value.reshape(-1).view("uint8")[::4096].sum()
    elif isinstance(value, tuple):
        for item in value:
            prefetch_arrays(item)
    elif isinstance(value, dict) and not isinstance(next(iter(value.values()), 0), int):
        prefetch_arrays(tuple(value.values()))
    elif hasattr(value, "__dict__"):
        prefetch_arrays(tuple(vars(value).values()))


class TimedSearcher:
    """Records the CPU seconds that a translator spends in `searcher`."""

    def __init__(self, searcher):
        self._searcher, self.weights, self.seconds = searcher, searcher.weights, 0.0

    def search(self, *arguments):
        start = time.process_time()
        hypotheses = self._searcher.search(*arguments)
        self.seconds += time.process_time() - start
        return hypotheses


def time_namt(arguments, lines, overrides):
    """Return the CPU seconds of search, each line's scores, and the CPU seconds end to end."""
    model = load_model(arguments.model, overrides=arguments.set + overrides)
    prefetch_arrays(model.rules)
    prefetch_arrays(
        tuple(lm.mixture(None) for lm in model.get_components("language_model").values())
    )
    Translator(model).translate(lines[0])  # Loads the components and the kernels.
    start = time.process_time()
    translator = Translator(model)
    translator.searcher = searcher = TimedSearcher(translator.searcher)
    size, scores = arguments.nbest, []
    documents = (prepare_document(model, [line], split=False) for line in lines)
    renderer = Renderer(model, searcher.weights, details=size > 1)
    for document, [hypotheses] in translator.search(documents, size, explain=size > 1):
        renderer.render_line(document.lines[0], [(document.sentences[0], hypotheses)], size)
        scores.append(hypotheses.scores)
    return searcher.seconds, scores, time.process_time() - start


def interpolate_seconds(score, rows, column):
    """namt's time in `column` for this mean score, between the two runs that lie around it."""
    runs = sorted((r["mean_score"], r[column]) for r in rows if r["system"] == "namt")
    if not runs or score > runs[-1][0]:
        return None
    scores, seconds = zip(*runs, strict=True)
    return float(np.exp(np.interp(score, scores, np.log(seconds))))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("--source", type=Path, required=True, help="raw text")
    parser.add_argument("--lines", type=int, default=300)
    parser.add_argument("--nbest", type=int, default=1, help="distinct translations of each line")
    parser.add_argument(
        "--settings",
        nargs="*",
        default=[""],
        help="runs of namt, each as changes to the decoder, such as beam=3,pop_limit=100",
    )
    parser.add_argument("--pop-limits", type=int, nargs="*", default=[200, 1000], help="Moses2's")
    parser.add_argument("--set", action="append", default=[], help="an override for both sides")
    parser.add_argument("--work", type=Path, help="a directory for Moses2's files, kept for reuse")
    parser.add_argument("--rounds", type=int, default=1)
    for tool in ("moses2", "create-probing-pt", "build-binary"):
        parser.add_argument(f"--{tool}", type=Path, help="the path of this tool")
    arguments = parser.parse_args()

    arguments.set = list_common_overrides(load_model(arguments.model)) + arguments.set
    model = load_model(arguments.model, overrides=arguments.set)
    lines = filter(partial(is_comparable, model), iter_lines(arguments.source))
    lines = list(islice(lines, arguments.lines))
    words = sum(len(model.source_tokenizer.tokenize(line)) for line in lines)

    runs = {}
    for setting in arguments.settings:
        overrides = [f"decoder.{change}" for change in setting.split(",") if change]
        runs["namt", setting or "default"] = partial(time_namt, arguments, lines, overrides)
    if arguments.moses2:
        ini = prepare_moses(arguments, model, lines)
        for pop_limit in arguments.pop_limits:
            runs["moses2", f"pop_limit={pop_limit}"] = partial(
                time_moses, arguments, ini, pop_limit
            )
    rounds = [[run() for run in runs.values()] for _ in range(arguments.rounds)]
    rows = []
    for (system, setting), results in zip(runs, zip(*rounds, strict=True), strict=True):
        seconds, lists = median(result[0] for result in results), results[0][1]
        row = {"system": system, "setting": setting, "cpu_seconds": round(seconds, 2)}
        row["words_per_second"] = round(words / seconds)
        row["mean_score"] = round(mean(scores[0] for scores in lists), 4)
        if arguments.nbest > 1:
            row["mean_size"] = round(mean(map(len, lists)), 1)
            row["mean_last_score"] = round(mean(scores[-1] for scores in lists), 4)
        if system == "namt":
            row["end_to_end_seconds"] = round(median(result[2] for result in results), 2)
        elif namt_seconds := interpolate_seconds(row["mean_score"], rows, "cpu_seconds"):
            total_seconds = interpolate_seconds(row["mean_score"], rows, "end_to_end_seconds")
            row["namt_seconds"] = round(namt_seconds, 2)
            row["speed"] = round(seconds / namt_seconds, 1)
            row["end_to_end_speed"] = round(seconds / total_seconds, 1)
        rows.append(row)
        print(json.dumps(row))


if __name__ == "__main__":
    main()
