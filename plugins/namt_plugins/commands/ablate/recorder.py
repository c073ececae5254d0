"""Writes an experiment's output files as its runs finish."""

import re
import shutil
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path

from namt_core.errors import NamtError
from namt_plugins.commands.ablate import report
from namt_plugins.commands.ablate.comparison import RowComparator
from namt_plugins.commands.ablate.results import Results
from namt_plugins.commands.ablate.runner import Run, Runner
from namt_plugins.commands.ablate.scores import read_scores, write_scores
from namt_toolkit.output_files import open_atomic

ROWS_DIRECTORY = "rows"


class Recorder:
    """The output directory of one experiment, and its scores file if there is one."""

    def __init__(
        self, runner: Runner, out: Path, scores_directory: Path | None, skip: Sequence[str]
    ) -> None:
        self._experiment, self._out = runner.experiment, out
        self._scores_path = scores_directory and scores_directory / f"{self._experiment.name}.json"
        _check_destination(out)
        if self._scores_path and self._scores_path.exists():
            _check_scores_file(self._scores_path, skip)
        self._comparator = RowComparator(runner.experiment, runner.tests)

    def add_run(self, run: Run) -> None:
        """Write the translations of `run`, and the scores so far."""
        self._comparator.add_run(run)
        directory = self._out / ROWS_DIRECTORY / _get_directory_name(run.row)
        directory.mkdir(parents=True, exist_ok=True)
        with open_atomic(directory / "config.yaml") as file:
            file.write(
                report.format_yaml(self._experiment.rows[run.row].config.model_dump(mode="json"))
            )
        for test_set, output in run.outputs.items():
            with open_atomic(directory / f"{test_set}.seed{run.seed}.txt") as file:
                file.writelines(f"{line}\n" for line in output)
        if run.start_weights:
            shutil.copyfile(run.start_weights, directory / f"start.seed{run.seed}.json")
        # While a resumed experiment replays cached runs, the file on disk has more than they do.
        if not all(stage.cached for stage in run.stages):
            self.save_scores()

    def save_scores(self) -> None:
        """Write the scores file, if there is one."""
        if self._scores_path:
            self._scores_path.parent.mkdir(parents=True, exist_ok=True)
            write_scores(self._comparator.build_results(), self._scores_path)

    def write_report(self) -> Results:
        """Write the tables and the report of the runs so far, and return their results."""
        results = self._comparator.build_results()
        if results.rows:
            report.write_result_files(results, self._comparator.build_views(), self._out)
        return results


def _check_destination(out: Path) -> None:
    """Refuse to overwrite result files, unless `rows/` marks `out` as an experiment's output."""
    for name in () if (out / ROWS_DIRECTORY).is_dir() else report.FILES:
        if (out / name).exists():
            raise NamtError(f"{out / name} is not an experiment's result. Choose another --out.")


def _check_scores_file(path: Path, skip: Sequence[str]) -> None:
    """Refuse to overwrite an unrelated file, or the scores of a row in `skip`."""
    try:
        rows = read_scores(path).rows
    except ValueError:
        raise NamtError(f"{path} is not an experiment's scores. Choose another --scores.") from None
    for row in rows:
        if row.name in skip and row.scores:
            raise NamtError(
                f"{path} has scores of the row '{row.name}', which --skip would remove. "
                "Choose another --scores, or delete that file."
            )


def _get_directory_name(title: str) -> str:
    """Return a directory name for a row. A hash separates titles such as "+ lm" and "- lm"."""
    slug = "-".join(re.findall(r"\w+", title.lower()))[:60]
    return slug if slug == title else f"{slug or 'row'}-{sha256(title.encode()).hexdigest()[:6]}"
