"""The plot of each row's gain over its parent. Requires the `plot` extra."""

import io
import warnings

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from namt_plugins.commands.ablate.colors import get_gain_color
from namt_plugins.commands.ablate.results import Gain, Results

MAX_PANEL_COLUMNS = 3

# Titles are user input: keep them as text in the SVG, and do not parse $ as math.
_STYLE = {"svg.fonttype": "none", "text.parse_math": False, "svg.hashsalt": "namt", "font.size": 9}


def render_gain_plot(results: Results, test_set: str) -> str | None:
    """Return an SVG with one panel per metric, or None if no row has a scored parent."""
    metrics = results.higher_is_better
    gains = {
        metric: {
            row.name: gain
            for row in results.rows
            if not row.error and (gain := row.scores[test_set][metric].gain)
        }
        for metric in metrics
    }
    if not (names := list(next(iter(gains.values())))):
        return None
    column_count = min(MAX_PANEL_COLUMNS, len(metrics))
    row_count = -(-len(metrics) // column_count)
    label_width = 0.07 * max(map(len, names))
    size = (0.5 + label_width + 2.8 * column_count, row_count * (0.9 + 0.27 * len(names)))
    with rc_context(_STYLE), warnings.catch_warnings():
        # The browser draws the text, with its own fonts.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure(size, layout=ConstrainedLayoutEngine(w_pad=0.1, h_pad=0.08))
        panels = figure.subplots(row_count, column_count, sharey=True, squeeze=False).ravel()
        for panel, (metric, higher_is_better) in zip(panels, metrics.items(), strict=False):
            _draw_panel(panel, metric, gains[metric], higher_is_better)
        for panel in panels[len(metrics) :]:
            panel.set_visible(False)
        file = io.StringIO()
        figure.savefig(file, format="svg", metadata={"Date": None})
    return file.getvalue()


def _draw_panel(panel: Axes, metric: str, gains: dict[str, Gain], higher_is_better: bool) -> None:
    panel.axvline(0, color="black", linewidth=0.8)
    for index, gain in enumerate(gains.values()):
        color = get_gain_color(gain, higher_is_better)
        panel.plot([gain.low, gain.high], [index, index], color=color, linewidth=2)
        panel.plot(gain.difference, index, "o", color=color)
    panel.set_yticks(range(len(gains)), list(gains))
    panel.set_ylim(len(gains) - 0.5, -0.5)
    panel.set_title(metric if higher_is_better else f"{metric} (lower is better)")
    panel.grid(axis="x", color="#e5e7eb")
    panel.tick_params(axis="y", length=0)
    panel.spines[["top", "right", "left"]].set_visible(False)
