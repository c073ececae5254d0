"""Cached downloads of the files that a config specifies by URL."""

import logging
from hashlib import md5
from pathlib import Path

from namt_core.errors import NamtError, redact_urls
from namt_core.files import get_cache_directory
from namt_core.progress import console, log


def download_file(url: str) -> Path:
    """Return the cached copy of `url`, downloading it if needed. Failures are not cached."""
    import pooch

    public_url = redact_urls(url.replace(" ", "%20"))

    def fetch_url(_: str, output_file: str, __: object) -> None:
        log.info("Downloading %s", public_url)
        pooch.HTTPDownloader(progressbar=console.is_terminal)(url, output_file, None)

    pooch.get_logger().setLevel(logging.WARNING)
    # A query may select the file, so it is part of the hash.
    digest = md5(
        f"{public_url}{''.join(url.partition('?')[1:])}".encode(), usedforsecurity=False
    ).hexdigest()
    name, directory = (
        f"{digest}-{Path(public_url).name[-200:]}",
        get_cache_directory() / "downloads",
    )
    try:
        return Path(pooch.retrieve(public_url, None, name, directory, downloader=fetch_url))
    except (OSError, ValueError) as error:
        # The text of a `requests` error may contain the query, or the URL of a redirect.
        reason = getattr(error, "strerror", None) or type(error).__name__
        if (response := getattr(error, "response", None)) is not None:
            reason = f"{response.status_code} {response.reason}"
        raise NamtError(
            f"Cannot download {public_url}: {reason}. "
            "Check the URL, or specify the path of a local copy."
        ) from None
