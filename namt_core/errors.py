"""The exception for user errors, and spelling suggestions for its messages."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

# A password may contain an unescaped "/". A URL that was resolved as a path has one slash.
_USERINFO = re.compile(r"(\w\w:/+)(?:[^/\s:]*+:(?!\d*/)\S{0,999}@|[^/\s]{1,999}@)")
_QUERY = re.compile(r"(\w\w:/[^\s?#]{0,9999}+)[?#]\S*[^\s.,:'\"]")


def redact_urls(text: str) -> str:
    """Return `text` without the user, password, query and fragment of each URL in it."""
    return _QUERY.sub(r"\1", _USERINFO.sub(r"\1", text))


class NamtError(Exception):
    """An error that the user can fix. The message names its location and the fix."""

    def __init__(self, message: str = "") -> None:
        super().__init__(redact_urls(message))


def format_suggestion(name: str, valid_names: Iterable[str]) -> str:
    """Return a sentence that suggests the valid name closest to `name`, or lists all of them."""
    names = sorted(valid_names)
    if matches := get_close_matches(name, names, n=1, cutoff=0.5):
        return f"Did you mean '{matches[0]}'?"
    return f"Choose from: {', '.join(names)}." if names else "No choices are available."
