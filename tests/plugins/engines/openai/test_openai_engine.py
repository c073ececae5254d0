import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import docx
import pytest
from fastapi.testclient import TestClient

from namt_core import NamtError, Translator
from namt_plugins.commands.serve.app import create_app
from namt_plugins.commands.serve.service import Limits
from namt_toolkit import api

ENGINE = "engine={use: openai, model: mock, retries: 1}"
KEY = "sk-test-123"


def create_completion(text, finish_reason="stop"):
    return 200, {"choices": [{"message": {"content": text}, "finish_reason": finish_reason}]}


class ChatHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        system, user = (message["content"] for message in body["messages"])
        self.server.requests.append((system, user, self.headers["Authorization"]))
        answer = self.server.answers.pop(0) if self.server.answers else self.server.respond(user)
        if answer is None:
            self.rfile.read()  # Blocks until the client times out and disconnects.
            return
        status, content = create_completion(answer) if isinstance(answer, str) else answer
        self.send_response(status)
        self.send_header("Retry-After", "0")
        self.send_header("Location", "/redirected")
        self.end_headers()
        self.wfile.write(json.dumps(content).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch, tmp_path, tiny_model):
    with ThreadingHTTPServer(("127.0.0.1", 0), ChatHandler) as server:
        server.requests, server.answers, server.respond = [], [], lambda text: "text"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("NAMT_LLM_URL", f"http://127.0.0.1:{server.server_port}/v1")
        monkeypatch.setenv("NAMT_LLM_API_KEY", KEY)
        monkeypatch.setenv("NAMT_CACHE", str(tmp_path / "cache"))
        yield server
        server.shutdown()


@pytest.fixture
def translator(server, tiny_model):
    return Translator.load(tiny_model, overrides=[ENGINE])


@pytest.mark.parametrize("answer", ['he said "iPhone" (really) - it\'s OK.', "A  b", "Yes, no."])
def test_translate_valid_answer_is_unchanged(server, translator, answer):
    server.answers = [answer]
    assert translator.translate("他说好。") == answer
    assert [request[1:] for request in server.requests] == [("他说好。", f"Bearer {KEY}")]


def test_prompt_with_glossary_has_only_matching_entries(server, translator):
    server.answers = ["He likes Zorb."]
    [[result]] = translator.stream(["他喜欢苹果。"], glossary={"苹果": "Zorb", "香蕉": "Secret"})
    assert "苹果 = Zorb" in server.requests[0][0]
    assert "Secret" not in server.requests[0][0]
    assert [result.text[slice(*name.target)] for name in result.names] == ["Zorb"]


@pytest.mark.parametrize("first_answer", ["He likes apples.", "He likes Zorbs."])
def test_translate_missing_entry_retries_with_placeholder(server, translator, first_answer):
    server.answers = [first_answer, "He likes QZ1X."]
    assert translator.translate("他喜欢苹果。", glossary={"苹果": "Zorb"}) == "He likes Zorb."
    assert server.requests[1][1] == "他喜欢QZ1X。"


def test_translate_dropped_placeholders_joins_gaps(translator):
    result = translator.translate("苹果比苹果好。", glossary={"苹果": "Zorb"})
    assert result == "Zorb text Zorb text"


@pytest.mark.parametrize("amount", ["35 million yuan", "350 million dollars", "a lot"])
def test_translate_changed_amount_is_repaired(server, translator, amount):
    server.answers = [f"It cost {amount}.", "It cost QZ1X."]
    assert translator.translate("花了3.5亿元。") == "It cost 350 million yuan."


def test_translate_equivalent_number_is_accepted(server, translator):
    server.answers = ["There are twenty-five."]
    assert translator.translate("共有25。") == "There are twenty-five."


@pytest.mark.parametrize(
    "failure", [(429, {}), (503, {}), create_completion("Go", "length"), "Sure:\nGood.", ""]
)
def test_translate_transient_failure_is_retried(server, translator, failure):
    server.answers = [failure, "Good."]
    assert translator.translate("很好。") == "Good."


@pytest.mark.parametrize("status", [200, 307, 401])
def test_translate_error_response_raises_without_key(server, translator, status):
    server.answers = [(status, {"error": f"bad key {KEY}"})]
    with pytest.raises(NamtError, match="bad key") as error:
        translator.translate("很好。")
    assert KEY not in str(error.value)
    assert len(server.requests) == 1


def test_translate_after_failure_repeats_no_finished_request(server, translator):
    server.answers = ["Good.", (400, {}), "Bad."]
    with pytest.raises(NamtError, match="HTTP 400"):
        translator.translate(["很好。", "不好。"])
    assert translator.translate(["很好。", "不好。"]) == ["Good.", "Bad."]
    assert len(server.requests) == 3


def test_translate_repeated_timeout_raises_after_retries(server, tiny_model):
    server.respond = lambda text: None
    translator = Translator.load(tiny_model, overrides=[ENGINE, "engine.timeout=0.1"])
    with pytest.raises(NamtError, match=r"engine\.timeout.*Max retries exceeded"):
        translator.translate("很好。")


def test_load_without_url_raises(monkeypatch, tiny_model):
    monkeypatch.delenv("NAMT_LLM_URL", raising=False)
    with pytest.raises(NamtError, match="NAMT_LLM_URL"):
        Translator.load(tiny_model, overrides=[ENGINE])


def test_command_html_document_keeps_tags(server, run_namt, tiny_model, tmp_path):
    server.respond = lambda text: re.sub("[^ -~]+", "word", text)
    source, output = tmp_path / "in.html", tmp_path / "out.html"
    source.write_text("<p>他说<b>很好</b>的话</p>", "utf-8")
    result = run_namt("translate", tiny_model, "--set", ENGINE, "-i", source, "-o", output)
    assert result.status == 0, result.err
    assert re.search(r"<p>word ?<b>word</b> ?word</p>", output.read_text("utf-8"))


def test_translate_long_url_is_not_sent(server, translator):
    url = "https://example.org/" + "a1" * 500
    server.answers = ["See QZ1X for more."]
    assert translator.translate(f"请看 {url} 的内容。") == f"See {url} for more."
    assert len(server.requests[0][1]) < 100


def test_command_docx_document_keeps_formatting(server, run_namt, tiny_model, tmp_path):
    server.respond = lambda text: re.sub("[^ -~]+", "word", text)
    source, output, document = tmp_path / "in.docx", tmp_path / "out.docx", docx.Document()
    document.add_paragraph("他说").add_run("很好").bold = True
    document.save(source)
    result = run_namt("translate", tiny_model, "--set", ENGINE, "-i", source, "-o", output)
    assert result.status == 0, result.err
    runs = docx.Document(output).paragraphs[0].runs
    assert [(run.text.strip(), run.bold) for run in runs] == [("word", None), ("word", True)]


def test_server_request_returns_engine_answer(server, translator):
    server.answers = ["Quite good."]
    app = create_app(translator, Limits())
    with TestClient(app, "http://127.0.0.1", client=("127.0.0.1", 50_000)) as client:
        response = client.post("/translate", json={"q": "很好。", "source": "zh", "target": "en"})
    assert response.json()["translatedText"] == "Quite good."


def test_translate_with_rerankers_adds_their_features(server, tiny_model):
    server.answers = ["Quite good."]
    translator = Translator.load(tiny_model, overrides=[ENGINE, "rerankers=[mbr]"])
    [[result]] = translator.stream(["很好。"])
    assert result.text == "Quite good."
    assert result.features["mbr"] > 0


@pytest.mark.slow
def test_ablate_engine_rows_are_tuned_and_scored(server, tiny_config, tmp_path):
    server.respond = lambda text: "The mayor visited the city."
    (source := tmp_path / "test.zh").write_text("市长看了这个城市。\n", "utf-8")
    (reference := tmp_path / "test.en").write_text("The mayor visited the city.\n", "utf-8")
    (path := tmp_path / "engines.yaml").write_text(
        f"base: {tiny_config}\n"
        f"test: {{toy: {{source: {source}, references: [{reference}]}}}}\n"
        "rows: {plain: {}, reranked: {set: {rerankers: [mbr]}}}\n"
    )
    rows = api.ablate(path, tmp_path / "out", ENGINE, threads=1)["rows"]
    assert [row["scores"]["toy"]["BLEU"]["mean"] for row in rows] == pytest.approx([100, 100])
