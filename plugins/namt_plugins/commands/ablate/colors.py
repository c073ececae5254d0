"""The colors that mark a gain as better, worse or not significant, in tables and plots."""

from namt_plugins.commands.ablate.results import Gain

BETTER, WORSE, NOT_SIGNIFICANT = "#1a7f37", "#c62828", "#6b7280"


def get_gain_color(gain: Gain, higher_is_better: bool) -> str:
    """Return the CSS color of `gain`."""
    if not gain.significant:
        return NOT_SIGNIFICANT
    return BETTER if (gain.difference > 0) == higher_is_better else WORSE
