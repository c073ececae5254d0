"""The engine for an OpenAI-compatible chat endpoint."""

from pydantic import Field

from namt_core import Component, Settings, hookimpl


class OpenAiSettings(Settings):
    """Settings of the `openai` engine. NAMT_LLM_URL and NAMT_LLM_API_KEY set the endpoint."""

    model: str = Field(min_length=1)
    """The name of the model on the server."""
    temperature: float | None = Field(0.0, ge=0, le=2)
    """The sampling temperature. null omits it from requests."""
    max_tokens: int | None = Field(2048, ge=1)
    """The maximum length of an answer. null omits it from requests."""
    timeout: float = Field(120.0, gt=0, le=3600)
    """The timeout of a request, in seconds."""
    retries: int = Field(5, ge=0, le=20)
    """The number of retries after a timeout, a rate limit or a server error."""
    cache: bool = True
    """Store answers in the cache directory, so that an interrupted run repeats no request."""


@hookimpl
def namt_components() -> list[Component]:
    return [
        Component(
            "engine",
            "openai",
            "namt_plugins.engines.openai.engine:OpenAiEngine",
            "An LLM behind an OpenAI-compatible endpoint, with names, terms and numbers enforced.",
            OpenAiSettings,
            extra="namt[llm]",
        )
    ]
