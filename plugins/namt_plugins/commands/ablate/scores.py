"""The scores file: the part of the results that holds no text from the data and no path."""

import json
from hashlib import sha256
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from namt_plugins.commands.ablate.results import Results, RowResult
from namt_toolkit.output_files import open_atomic

_DECIMALS = 4


def write_scores(results: Results, path: Path) -> None:
    """Write the scores, verdicts, versions and one digest of each row's input files."""
    adapter = TypeAdapter(Results)
    content = _round_floats(adapter.dump_python(results, mode="json", exclude={"rows"}))
    content["rows"] = [_summarize_row(row) for row in results.rows]
    # One line for each row or claim keeps the file short and its diffs readable.
    fields = [f"{json.dumps(key)}: {_format_value(value)}" for key, value in content.items()]
    with open_atomic(path) as file:
        file.write("{\n" + ",\n".join(fields) + "\n}\n")


def read_scores(path: Path) -> Results:
    """Read the file that `write_scores` wrote."""
    return TypeAdapter(Results).validate_json(path.read_bytes())


def _summarize_row(row: RowResult) -> dict[str, Any]:
    kept = TypeAdapter(RowResult).dump_python(
        row, mode="json", include={"name", "parent", "seeds", "scores"}
    )
    if row.error:  # The message may quote a path or a line of the data.
        return {**kept, "error": "failed"}
    digest = sha256("".join(sorted(row.data_hashes.values())).encode()).hexdigest()
    return {**_round_floats(kept), "data_hashes": {"all inputs": f"sha256:{digest}"}}


def _round_floats(value: Any) -> Any:
    return json.loads(json.dumps(value), parse_float=lambda text: round(float(text), _DECIMALS))


def _format_value(value: Any) -> str:
    if isinstance(value, list) and value:
        return "[\n" + ",\n".join(json.dumps(item, ensure_ascii=False) for item in value) + "\n]"
    return json.dumps(value, ensure_ascii=False)
