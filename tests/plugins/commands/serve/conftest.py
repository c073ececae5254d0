from contextlib import ExitStack, contextmanager
from threading import Thread

import httpx
import pytest

from namt_plugins.commands.serve.app import create_app
from namt_plugins.commands.serve.command import create_listener, create_server
from namt_plugins.commands.serve.service import Limits
from support.named_system import LABELED_NAMES


@contextmanager
def _run_server(app):
    server = create_server(app)
    with create_listener("127.0.0.1", 0) as listener:
        thread = Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture
def serve():
    """Yield a function that starts a loopback server and returns its URL."""
    with ExitStack() as servers:
        yield lambda translator, api_key="", origins=(), **limits: servers.enter_context(
            _run_server(create_app(translator, Limits(**limits), api_key, origins))
        )


@pytest.fixture(scope="session")
def tiny_names_model(train_tiny):
    return train_tiny(LABELED_NAMES)


@pytest.fixture
def client(serve, tiny_translator):
    url = serve(tiny_translator, threads=2, characters=200)
    with httpx.Client(base_url=url, trust_env=False, timeout=300) as client:
        yield client
