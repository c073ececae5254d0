"""A chat completions client. Its address and key come only from the environment."""

import json
import os
import re
from hashlib import sha256
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

import urllib3

from namt_core.errors import NamtError
from namt_core.files import get_cache_directory
from namt_plugins.engines.openai import OpenAiSettings

URL_VARIABLE = "NAMT_LLM_URL"
KEY_VARIABLE = "NAMT_LLM_API_KEY"

_RETRIED_STATUSES = (408, 429, 500, 502, 503, 504)
_MAX_RETRY_DELAY_SECONDS = 60


class ChatClient:
    """Sends requests to NAMT_LLM_URL, without proxies or redirects. It is thread-safe."""

    def __init__(self, settings: OpenAiSettings) -> None:
        base_url = os.environ.get(URL_VARIABLE, "").strip().rstrip("/")
        if not re.fullmatch(r"https?://[^\s@?#/][^\s@?#]*", base_url):
            raise NamtError(
                f"The 'openai' engine has no default address. Set {URL_VARIABLE} to the base URL "
                "of your server, such as http://localhost:8080/v1, without a password or query."
            )
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        if not re.fullmatch("[!-~]*", self._key):
            raise NamtError(f"{KEY_VARIABLE} has a space or a non-ASCII character. Set it again.")
        self._url = f"{base_url}/chat/completions"
        self._settings = settings
        retry = urllib3.Retry(
            total=settings.retries,
            allowed_methods=["POST"],
            status_forcelist=_RETRIED_STATUSES,
            backoff_factor=1,
            backoff_max=_MAX_RETRY_DELAY_SECONDS,
            retry_after_max=_MAX_RETRY_DELAY_SECONDS,
            raise_on_status=False,
        )
        self._pool = urllib3.PoolManager(retries=retry, timeout=settings.timeout, maxsize=64)

    def complete_chat(self, instructions: str, text: str) -> str:
        """Return the answer to `text`, or "" if it was truncated, filtered or refused."""
        body = self._settings.model_dump(
            include={"model", "temperature", "max_tokens"}, exclude_none=True
        )
        body["messages"] = [
            {"role": "system", "content": instructions},
            {"role": "user", "content": text},
        ]
        if not self._settings.cache:
            return self._request_answer(body)
        digest = sha256(json.dumps([self._url, body], sort_keys=True).encode()).hexdigest()
        path = get_cache_directory() / "answers" / digest
        try:
            if path.exists():
                return path.read_text("utf-8")
            if answer := self._request_answer(body):
                path.parent.mkdir(parents=True, exist_ok=True)
                with NamedTemporaryFile(dir=path.parent, delete=False) as file:
                    file.write(answer.encode(errors="replace"))
                Path(file.name).replace(path)
        except OSError as error:
            raise NamtError(
                f"Cannot cache answers in {path.parent}: {error}. Set NAMT_CACHE to a writable "
                "directory, or set engine.cache to false."
            ) from error
        return answer

    def _request_answer(self, body: dict[str, Any]) -> str:
        headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        try:
            response = self._pool.request(
                "POST", self._url, json=body, headers=headers, redirect=False
            )
        except urllib3.exceptions.HTTPError as error:
            raise self._create_error(
                f"is unreachable, or exceeded engine.timeout: {error}"
            ) from None
        content = response.data.decode(errors="replace")
        if response.status != 200:
            raise self._create_error(f"returned HTTP {response.status}: {content}")
        try:
            choice = json.loads(content)["choices"][0]
            answer = choice["message"].get("content")
        except (ValueError, LookupError, TypeError, AttributeError):
            raise self._create_error(f"returned no chat completion: {content}") from None
        is_complete = choice.get("finish_reason") not in ("length", "content_filter")
        return answer if is_complete and isinstance(answer, str) else ""

    def _create_error(self, problem: str) -> NamtError:
        redacted = problem.replace(self._key, "[key]") if self._key else problem
        return NamtError(
            f"{self._url} {' '.join(redacted.split())[:400]}\nCheck the server, {URL_VARIABLE}, "
            f"{KEY_VARIABLE} and engine.model, and run again."
        )
