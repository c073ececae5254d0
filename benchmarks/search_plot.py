"""Plots model score against time, with a panel for each saved output of search.py."""

import argparse
import json
from pathlib import Path

from matplotlib import rc_context
from matplotlib.figure import Figure

from namt_core.lines import iter_lines

SYSTEMS = {"namt": ("namt", "#1a7f37", "o"), "moses2": ("Moses2", "#6b7280", "s")}


def draw_panel(axes, results):
    rows = [json.loads(line) for line in iter_lines(results)]
    for system, (label, color, marker) in SYSTEMS.items():
        points = sorted((r["cpu_seconds"], r["mean_score"]) for r in rows if r["system"] == system)
        axes.plot(*zip(*points, strict=True), color=color, marker=marker, label=label)
    axes.set(title=results.stem, xscale="log", xlabel="CPU seconds", ylabel="Mean model score")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_formatter(lambda x, _: f"{x:g}" if f"{x:e}"[0] in "25" else "")
    axes.grid(which="both", alpha=0.25)
    axes.legend(loc="lower right")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, nargs="+", help="a file's name is its panel's title")
    parser.add_argument("--out", type=Path, required=True)
    arguments = parser.parse_args()
    with rc_context({"font.size": 9}):
        figure = Figure((4.5 * len(arguments.results), 3.2), dpi=110, layout="constrained")
        panels = figure.subplots(1, len(arguments.results), squeeze=False)[0]
        for axes, results in zip(panels, arguments.results, strict=True):
            draw_panel(axes, results)
        figure.savefig(arguments.out)


if __name__ == "__main__":
    main()
