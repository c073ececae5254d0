"""Contract checks for plugin authors. A failed check raises `AssertionError`, as pytest expects.

@pytest.mark.parametrize("slot", ["feature.mine", "reranker.mine"])
def test_contract(slot):
    check_component("tests/small.yaml", slot)
"""

from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from namt_core.config.loading import load_config
from namt_core.config.schema import Config
from namt_core.errors import NamtError, format_suggestion
from namt_core.testing import model_checks, search_checks, text_checks, tuning_checks
from namt_core.testing.component_fixture import ComponentFixture, get_checkable_uses, require
from namt_core.testing.stored_files import retrain_component

__all__ = ["check_component", "slots_of"]

_CHECKS = text_checks.CHECKS | model_checks.CHECKS | search_checks.CHECKS | tuning_checks.CHECKS
_THREAD_COUNT = 3


def slots_of(config: Config | Path | str, overrides: Iterable[str] = ()) -> list[str]:
    """Return the component ids in `config` that `check_component` accepts as `slot`."""
    return list(get_checkable_uses(_resolve_config(config, overrides)))


def check_component(
    config: Config | Path | str,
    slot: str,
    lines: Sequence[str] | None = None,
    overrides: Iterable[str] = (),
) -> None:
    """Train a small config without tuning, and check one component against its protocol.

    Also checks thread safety, reproducibility and the component's trained files.

    Args:
        config: A config, or the path of a config file.
        slot: The component id, one of `slots_of(config)`.
        lines: The source lines of the test document. The default is the first sentences of the
            training text.
        overrides: `key=value` overrides as for `--set`, applied only if `config` is a path.

    Raises:
        AssertionError: The component violates its contract.
        NamtError: The config has no component `slot`.
    """
    config = _resolve_config(config, overrides)
    if slot not in get_checkable_uses(config):
        raise NamtError(
            f"The config has no '{slot}'. {format_suggestion(slot, get_checkable_uses(config))}"
        )
    fixture = ComponentFixture.from_config(config, slot, lines)
    check = _CHECKS[fixture.use.component.kind]
    expected = check(fixture)
    with ThreadPoolExecutor(_THREAD_COUNT) as pool:
        for repeated in pool.map(check, [fixture] * _THREAD_COUNT):
            _require_same(
                expected, repeated, f"{slot} returns different results on concurrent calls"
            )
    with (
        TemporaryDirectory() as scratch,
        retrain_component(fixture, Path(scratch)) as retrained_fixture,
    ):
        _require_same(
            expected, check(retrained_fixture), f"{slot} is not reproducible. Use data.seed"
        )


def _resolve_config(config: Config | Path | str, overrides: Iterable[str]) -> Config:
    return config if isinstance(config, Config) else load_config(config, overrides)


def _require_same(expected: Any, actual: Any, message: str) -> None:
    try:
        np.testing.assert_equal(actual, expected)
    except AssertionError as error:
        require(False, f"{message}.{error}")
