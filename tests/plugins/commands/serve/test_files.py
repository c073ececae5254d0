"""Files, forms and language codes over HTTP."""

import gzip
from base64 import b64encode

import httpx
import pytest

from namt_core import Glossary

LINE = "王建国访问了北京。"
SUBTITLES = f"1\r\n00:00:01,500 --> 00:00:04,250\r\n<i>{LINE}</i>\r\n\r\n"
XLIFF = f"""<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">
<file original="a" source-language="zh" target-language="en" datatype="plaintext"><body>
<trans-unit id="7"><source>{LINE}</source><target><g id="1">Wong</g> visited Peking.</target>
</trans-unit></body></file></xliff>"""
LANGUAGES = {"source": "zh", "target": "en"}


def encode_file(name, content, **fields):
    data = content.encode() if isinstance(content, str) else content
    return {"name": name, "content": b64encode(data).decode(), **fields}


@pytest.mark.parametrize(("name", "content"), [("片.srt", SUBTITLES), ("a.txt", f"{LINE}\n\n")])
def test_translate_file_equals_cli(client, run_namt, tiny_model, tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode())
    run_namt("translate", tiny_model, "-i", tmp_path / name, "-o", tmp_path / "output")
    upload = client.post("/translate_file", data=LANGUAGES, files={"file": (name, content)})
    download = client.get(upload.json()["translatedFileUrl"])
    direct = client.post("/v1/files/translate", json=encode_file(name, content))
    assert download.content == direct.content == (tmp_path / "output").read_bytes()
    assert download.headers["Content-Disposition"].startswith("attachment")
    assert client.get("/download_file/unknown").status_code == 404


@pytest.mark.parametrize(
    ("name", "content", "status", "cause"),
    [
        ("a.pdf", b"%PDF-1.4", 400, "PDF"),
        ("a.docx", b"text", 400, "a.docx"),
        ("a.txt", LINE.encode("gbk"), 400, "a.txt, line 1"),
        ("a.txt", b"\n" * 1000, 413, "limit is 200"),
        ("a.html", f"<p>{LINE * 30}</p>".encode(), 413, "limit is 200"),
    ],
)
def test_translate_file_with_invalid_file_reports_cause(client, name, content, status, cause):
    response = client.post("/translate_file", data=LANGUAGES, files={"file": (name, content)})
    assert response.status_code == status
    assert cause in response.json()["error"]


def test_file_limit_is_separate_from_body_limit(serve, tiny_translator):
    url = serve(tiny_translator, characters=200, file_bytes=3 * 2**20)
    for size, status in ((2 * 2**20, 200), (3 * 2**20, 413)):
        file = encode_file("a.html", f"<!--{' ' * size}--><p>{LINE}</p>")
        assert httpx.post(f"{url}/v1/files/read", json=file, trust_env=False).status_code == status


def test_edit_file_keeps_markup(client):
    file = encode_file("job.xlf", XLIFF)
    text = client.post("/v1/files/read", json=file).json()
    assert text == {"source": [LINE], "translation": ["Wong visited Peking."]}
    edits = [[0, 0, 4, "Wang & Co"], [0, 13, 19, "Beijing"]]
    edited = client.post("/v1/files/edit", json=file | {"edits": edits}).text
    assert '<g id="1">Wang &amp; Co</g> visited Beijing.' in edited
    for invalid in ([[1, 0, 1, "a"]], [[0, 0, 4, "a"], [0, 3, 6, "b"]], [[0, 0, 4, "a\n"]]):
        assert client.post("/v1/files/edit", json=file | {"edits": invalid}).status_code == 400


def test_glossary_file_round_trips(client, tmp_path):
    entry = {"source": "华为", "target": "=Huawei", "type": "ORG", "note": "brand"}
    content = client.post("/v1/files/write_glossary", json={"glossary": [entry]}).content
    (tmp_path / "saved.csv").write_bytes(content)
    assert Glossary.read(tmp_path / "saved.csv").entries[0][:3] == ("华为", "=Huawei", "ORG")
    [read] = client.post("/v1/files/glossary", json=encode_file("a.csv", content)).json()["entries"]
    assert read.items() >= entry.items()


@pytest.mark.parametrize("content", ["华为,Huawei".encode("gbk"), gzip.compress(b"a,b")])
def test_invalid_glossary_error_names_the_uploaded_file(client, content):
    response = client.post("/v1/files/glossary", json=encode_file("terms.csv", content))
    assert response.json()["error"].startswith("terms.csv")


@pytest.mark.parametrize("options", ["source=zh", "source=zt&format=", "source=auto&alternatives="])
def test_translate_raw_utf8_form_is_decoded(client, tiny_translator, options):
    headers = {"Content-Type": "application/x-www-form-urlencoded"}
    body = f"q={LINE}&target=en&{options}"
    response = client.post("/translate", content=body.encode(), headers=headers)
    assert response.json()["translatedText"] == tiny_translator.translate(LINE)
    assert client.post("/translate", content=body.encode("gbk"), headers=headers).status_code == 400


def test_translate_html_keeps_text_as_text(client):
    query = LANGUAGES | {"q": "<p>＜b＞北京＜/b＞<code>a --b 市长</code></p>", "format": "html"}
    html = client.post("/translate", json=query).json()["translatedText"]
    assert "<b>" not in html
    assert "<code>a --b 市长</code>" in html
    assert "Beijing" in html


@pytest.mark.parametrize(
    ("text", "language"),
    [(LINE, "zh-Hans"), ("王建國訪問了北京。", "zh-Hant"), ("He visited 北京 today.", "en")],
)
def test_detect_reports_language(client, text, language):
    best, other = client.post("/detect", data={"q": text}).json()
    assert best["language"] == language
    assert best["confidence"] > other["confidence"]


def test_settings_and_languages_describe_the_model(client):
    settings = client.get("/frontend/settings").json()
    assert settings["charLimit"] == 200
    assert {".txt", ".docx", ".srt"} <= set(settings["supportedFilesFormat"])
    targets = {entry["code"]: entry["targets"] for entry in client.get("/languages").json()}
    assert targets == {"zh": ["en"], "zh-Hans": ["en"], "zh-Hant": ["en"], "en": []}
