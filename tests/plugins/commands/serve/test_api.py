import json
import socket
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from threading import Event
from types import SimpleNamespace
from urllib.error import HTTPError

import httpx
import pytest
from libretranslatepy import LibreTranslateAPI

from namt_core import Translator
from namt_plugins.commands.serve.schemas import CheckResponse, TranslateResponse

LINES = ["王建国访问了北京。", "", "王建国说，经济增长了3%。"]
QUERY = {"q": LINES[0], "source": "zh", "target": "en"}


@pytest.mark.parametrize("overrides", [(), ("decoder=phrase",)], ids=["hiero", "phrase"])
@pytest.mark.slow
def test_v1_translate_equals_cli(serve, train_tiny, run_namt, tmp_path, overrides):
    model, lines = train_tiny(*overrides), [*LINES, '<n translation="ACME Inc.">公司</n>发展']
    (tmp_path / "docs").write_text("a\na\na\nb\n")
    (tmp_path / "glossary.csv").write_text("王建国,J. G. Wong,PER\n", "utf-8")
    files = ["--docs", tmp_path / "docs", "--glossary", tmp_path / "glossary.csv"]
    options = ["--markup", "--nbest", 3, "--format", "jsonl", *files]
    expected = run_namt("translate", model, *options, stdin="\n".join(lines)).out.splitlines()
    glossary = [{"source": "王建国", "target": "J. G. Wong", "type": "PER"}]
    text = "\ufeff" + "\r\n".join([*lines, ""])
    body = {"text": text, "docs": list("aaab"), "glossary": glossary, "nbest": 3, "markup": True}
    url = serve(Translator.load(model))
    response = httpx.post(f"{url}/v1/translate", json=body, trust_env=False, timeout=300).json()
    assert response["translations"] == [json.loads(line) for line in expected]
    first, *_, last = TranslateResponse.model_validate(response).translations
    assert "J. G. Wong" in first.text
    assert "ACME Inc." in last.text


def test_v1_translate_concurrent_glossaries_are_isolated(client, tiny_translator):
    def translate(number):
        glossary = {"王建国": f"Name{number}"} if number % 2 else {}
        response = client.post("/v1/translate", json={"text": LINES[0], "glossary": glossary})
        return response.json()["translations"][0]["text"], glossary

    with ThreadPoolExecutor(8) as pool:
        for text, glossary in pool.map(translate, range(24)):
            assert text == tiny_translator.translate(LINES[0], glossary=glossary)
            assert all(target in text for target in glossary.values())


def test_v1_check_equals_cli(client, run_namt, tmp_path):
    source, translation = "王建国访问了北京。", "Wang Jianguo visited Beijing."
    for name, text in {"zh": source, "en": translation, "g.csv": "王建国,Wong Jianguo"}.items():
        (tmp_path / name).write_text(text, "utf-8")
    files = ["--source", tmp_path / "zh", "--translation", tmp_path / "en"]
    outcome = run_namt("check", *files, "--glossary", tmp_path / "g.csv", "--format", "jsonl")
    body = {"source": source, "translation": translation, "glossary": {"王建国": "Wong Jianguo"}}
    response = client.post("/v1/check", json=body).json()
    assert response["findings"] == [json.loads(line) for line in outcome.out.splitlines()]
    assert CheckResponse.model_validate(response).findings[0].suggestion == "Wong Jianguo"


def test_v1_check_with_align_locates_findings_in_original_lines(client):
    body = {
        "source": ["部长会见了记者。", "王建国访问了北京。"],
        "translation": "The minister met reporters. Wang Jianguo visited Beijing.",
        "glossary": {"王建国": "Wong Jianguo"},
        "align": True,
    }
    [finding] = client.post("/v1/check", json=body).json()["findings"]
    assert (finding["line"], finding["source_line"]) == (1, 2)


def test_libretranslate_client_is_compatible(serve, tiny_translator):
    url = serve(tiny_translator, api_key="secret")
    text = "\n".join(LINES)
    libre = LibreTranslateAPI(url, "secret")
    assert libre.translate(text, "zh-Hans", "en") == tiny_translator.translate(text)
    assert libre.languages()[0] == {"code": "zh", "name": "Chinese", "targets": ["en"]}
    with pytest.raises(HTTPError, match="403"):
        LibreTranslateAPI(url, "wrong").translate(text, "zh", "en")


def test_libretranslate_supports_batches_alternatives_and_forms(client, tiny_translator):
    expected = tiny_translator.translate(LINES)
    batch = client.post(
        "/translate", json=QUERY | {"q": LINES, "source": "auto", "alternatives": 2}
    )
    assert batch.json()["translatedText"] == expected
    assert [len(others) for others in batch.json()["alternatives"]] == [2, 0, 2]
    assert batch.json()["detectedLanguage"][0]["language"] == "zh"
    multipart = client.post("/translate", files={k: (None, v) for k, v in QUERY.items()})
    assert multipart.json() == {"translatedText": expected[0]}


@pytest.mark.parametrize(
    ("path", "body", "status", "cause"),
    [
        ("/translate", QUERY | {"target": "fr"}, 400, "only from zh to en"),
        ("/translate", {"source": "zh", "target": "en"}, 400, "q: Field required"),
        ("/translate", QUERY | {"q": "中" * 201}, 413, "201 characters"),
        ("/translate", QUERY | {"q": "\ud800"}, 400, "Invalid JSON"),
        ("/v1/translate", {"text": "\ud800"}, 400, "text"),
        ("/v1/translate", {"text": [""] * 300}, 413, "limit is 200"),
        ("/v1/translate", {"text": "中" * 30, "nbest": 100}, 413, "limit is 20"),
        ("/v1/translate", {"text": "中" * 200_000}, 413, "bytes"),
        ("/v1/translate", {"text": "中", "glosary": {}}, 400, "glosary"),
        ("/v1/translate", {"text": LINES, "docs": [1]}, 400, "3 lines"),
        ("/v1/translate", {"text": "中", "glossary": {" ": "x"}}, 400, "row 1"),
        ("/v1/check", {"source": LINES, "translation": "One."}, 400, "3 lines"),
        ("/v1/check", {"source": "中", "translation": "One."}, 400, "no name tagger"),
    ],
)
def test_invalid_request_reports_cause(client, path, body, status, cause):
    headers = {"Content-Type": "application/json"}
    response = client.post(path, content=json.dumps(body), headers=headers)
    assert response.status_code == status
    assert cause in response.json()["error"]


@pytest.mark.parametrize("path", ["/translate", "/v1/translate"])
def test_chunked_body_over_limit_returns_413(client, path):
    chunks = iter([b" " * 2**19] * 3)
    response = client.post(path, content=chunks, headers={"Content-Type": "application/json"})
    assert response.status_code == 413


def test_full_queue_returns_503_and_health_responds(serve, tiny_translator):
    release_event = Event()

    def stream(*arguments, **options):
        release_event.wait(60)
        return tiny_translator.stream(*arguments, **options)

    url = serve(
        SimpleNamespace(model=tiny_translator.model, stream=stream, translate=str),
        threads=1,
        queue=1,
    )
    with httpx.Client(base_url=url, trust_env=False, timeout=300) as client:
        with ThreadPoolExecutor(3) as pool:
            futures = [pool.submit(client.post, "/translate", json=QUERY) for _ in range(3)]
            first = next(as_completed(futures)).result()
            health = client.get("/health").json()
            release_event.set()
        assert (first.status_code, first.headers["Retry-After"]) == (503, "1")
        assert health["status"] == "ok"
        assert sorted(future.result().status_code for future in futures) == [200, 200, 503]
        assert client.post("/translate", json=QUERY).is_success


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "rebound.example"}, 403),
        ({"Host": "localhost.example"}, 403),
        ({"Origin": "http://site.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "localhost:1", "Origin": "http://localhost:2"}, 403),
        ({"Host": "localhost:1", "Origin": "http://localhost:1"}, 200),
        ({"Host": "[::1]:1"}, 200),
    ],
)
def test_guard_without_key_rejects_cross_origin_requests(client, headers, status):
    assert client.post("/translate", data=QUERY, headers=headers).status_code == status


def test_endpoints_with_key_require_authorization(serve, tiny_translator):
    with httpx.Client(base_url=serve(tiny_translator, "secret"), trust_env=False) as client:
        for path in ("/v1/translate", "/v1/check"):
            assert client.post(path, json={}).status_code == 401
        assert client.post("/translate", json=QUERY).status_code == 403
        headers = {"Authorization": "Bearer secret", "Host": "mt.example"}
        assert client.post("/v1/translate", json={"text": "中"}, headers=headers).is_success
        assert client.get("/health").json()["needs_key"]


def test_request_after_disconnect_stops_searching(serve, tiny_model):
    translator = Translator.load(tiny_model)
    url, search, searched = serve(translator, threads=1), translator.searcher.search, []

    def search_slowly(*arguments):
        searched.append(arguments)
        time.sleep(0.05)
        return search(*arguments)

    translator.searcher.search = search_slowly
    with httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
        with pytest.raises(httpx.ReadTimeout):
            client.post("/v1/translate", json={"text": [LINES[0]] * 600}, timeout=0.3)
        # The only thread serves this request once the first has ended.
        assert client.post("/translate", json=QUERY).is_success
    assert len(searched) < 600


def test_allowed_origin_gets_cors_headers_and_others_are_rejected(serve, tiny_translator):
    origin = "https://cat.example"
    with httpx.Client(base_url=serve(tiny_translator, origins=[origin]), trust_env=False) as client:
        preflight_headers = {
            "Origin": origin,
            "Access-Control-Request-Method": "POST",
            "Access-Control-Request-Headers": "content-type,authorization",
        }
        for response in (
            client.options("/translate", headers=preflight_headers),
            client.post("/translate", json=QUERY, headers={"Origin": origin}),
        ):
            assert response.is_success
            assert response.headers["Access-Control-Allow-Origin"] == origin
        other = client.post("/translate", json=QUERY, headers={"Origin": "https://other.example"})
        assert other.status_code == 403
        assert "Access-Control-Allow-Origin" not in other.headers


@pytest.mark.parametrize("origin", ["*", "example.org", "https://example.org/page"])
def test_serve_invalid_origin_is_rejected(run_namt, monkeypatch, origin):
    monkeypatch.delenv("NAMT_API_KEY", raising=False)
    assert "--allow-origin" in run_namt("serve", "no-model", "--allow-origin", origin).err


def test_openapi_lists_endpoints(client):
    paths = client.get("/openapi.json").json()["paths"]
    assert set(paths) >= {"/v1/translate", "/v1/files/read", "/translate_file", "/detect"}


@pytest.mark.parametrize("host", ["0.0.0.0", "", "::", "mt.example"])
def test_serve_non_loopback_host_requires_key(run_namt, monkeypatch, host):
    monkeypatch.delenv("NAMT_API_KEY", raising=False)
    outcome = run_namt("serve", "no-model", "--host", host, "--api-key", " ")
    assert outcome.status == 1
    assert "needs an API key" in outcome.err


def test_serve_port_in_use_suggests_option(run_namt, tiny_model):
    with socket.create_server(("127.0.0.1", 0)) as occupied_socket:
        outcome = run_namt("serve", tiny_model, "--port", occupied_socket.getsockname()[1])
    assert outcome.status == 1
    assert "--port" in outcome.err


def test_v1_translate_with_skipped_glossary_mention_reports_it(client):
    body = {"text": ["百度发展。", "温度是一百度。"], "glossary": {"百度": "Baidu"}}
    response = TranslateResponse.model_validate(client.post("/v1/translate", json=body).json())
    [mention] = response.skipped_mentions
    assert (mention.line, mention.span) == (response.translations[1].line, (4, 6))
    assert mention.source == "百度"
    assert mention.reason
