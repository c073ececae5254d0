"""Downloads of corpora by URL and of sacrebleu test sets by name, from a local server."""

import gzip
import io
import shutil
import tarfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path
from threading import Thread
from types import SimpleNamespace

import pytest
import yaml
from sacrebleu.dataset import DATASETS

from conftest import ROOT, TOY_DATA
from namt_core.config.loading import load_config
from namt_core.corpus import ParallelText
from namt_core.downloads import download_file
from namt_core.errors import NamtError, redact_urls
from namt_toolkit.corpora.datasets import read_evaluation_set, store_parallel_text
from namt_toolkit.executors.local import LocalExecutor

WMT_CONFIG = Path(__file__).parents[2] / "configs" / "zh-en" / "wmt.yaml"

SGML = '<doc docid="d1" genre="news" origlang="zh">\n{}\n</doc>\n'
XML = """<dataset><doc id="d1" origlang="zh">
<src lang="zh"><p>{0}</p></src>
<ref lang="en" translator="A"><p>{1}</p></ref>
<hyp lang="en" system="rival"><p>{0}</p></hyp>
</doc></dataset>"""


@pytest.fixture
def server(tmp_path, monkeypatch):
    served_directory, requests = tmp_path / "served", []
    served_directory.mkdir()

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            requests.append(self.path)

    monkeypatch.setenv("NAMT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), partial(Handler, directory=served_directory)) as http_server:
        Thread(target=http_server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{http_server.server_port}"
        yield SimpleNamespace(directory=served_directory, url=url, requests=requests)
        http_server.shutdown()


@pytest.fixture
def wmt_config(server, tmp_path, monkeypatch):
    """The shipped WMT config, with all its downloads redirected to the local server."""
    config = load_config(WMT_CONFIG)
    for spec in (config.data.tune, *config.data.test.values()):
        dataset, dataset_directory = DATASETS[spec.sacrebleu], tmp_path / spec.sacrebleu
        local = {"data": [f"{server.url}/{dataset.name}.tgz"], "md5": None}
        for key, value in (
            local | {"_outdir": str(dataset_directory), "_rawdir": str(dataset_directory / "raw")}
        ).items():
            monkeypatch.setattr(dataset, key, value)
    name = config.data.train["commentary"].tsv.rpartition("/")[2]
    return load_config(WMT_CONFIG, [f"data.train.commentary.tsv={server.url}/{name}"])


def publish_test_set(directory, name, source, reference):
    paths = DATASETS[name].langpairs["zh-en"]
    source, reference = (
        "\n".join(f'<seg id="{i}">{line}</seg>' for i, line in enumerate(text.splitlines(), 1))
        for text in (source, reference)
    )
    texts = (
        [XML.format(source, reference)]
        if len(paths) == 1
        else map(SGML.format, (source, reference))
    )
    with tarfile.open(directory / f"{name}.tgz", "w:gz") as archive:
        for path, text in zip(paths, texts, strict=True):
            member = tarfile.TarInfo(path)
            member.size = len(text.encode())
            archive.addfile(member, io.BytesIO(text.encode()))


def test_download_file_repeated_fetches_once(server):
    (server.directory / "a.txt").write_text("text")
    assert download_file(f"{server.url}/a.txt") == download_file(f"{server.url}/a.txt")
    assert download_file(f"{server.url}/a.txt").read_text() == "text"
    assert server.requests == ["/a.txt"]


def test_download_file_failure_names_url_and_is_not_cached(server):
    with pytest.raises(NamtError, match=f"Cannot download {server.url}/late.txt: 404"):
        download_file(f"{server.url}/late.txt")
    (server.directory / "late.txt").write_text("text")
    assert download_file(f"{server.url}/late.txt").read_text() == "text"


def test_wmt_config_downloads_corpus_and_test_sets(server, wmt_config, tmp_path):
    rows = "Gold is dear.\t黄金很贵。\nNo partner.\t\n\t\nIt rains.\t下雨了。\nSet 20.\t第20集。\n"
    name = wmt_config.data.train["commentary"].tsv.rpartition("/")[2]
    (server.directory / name).write_bytes(gzip.compress(rows.encode()))
    for year in (19, 20, 22):
        publish_test_set(server.directory, f"wmt{year}", f"第{year}集。", f"Set {year}.")
    report = store_parallel_text(wmt_config, LocalExecutor(1), tmp_path / "text")
    text = ParallelText.load(tmp_path / "text")
    assert (text.source.line(1), text.target.line(1)) == ("下雨了。", "It rains.")
    assert text.documents.tolist() == [0, 1]
    assert report["commentary"]["dropped"] == {"empty": 1, "in a tune or test set": 1}
    for year, spec in ((19, wmt_config.data.tune), (22, wmt_config.data.test["wmt22"])):
        evaluation_set = read_evaluation_set(spec, wmt_config)
        assert (evaluation_set.source, evaluation_set.documents) == ([f"第{year}集。"], ["d1"])
        assert evaluation_set.references[0].texts == (f"Set {year}.",)


def test_wmt_config_has_built_in_name_components():
    built_in_path = ROOT / "plugins" / "namt_plugins" / "models" / "zh_en" / "config.yaml"
    names, built_in = (yaml.safe_load(p.read_bytes())["names"] for p in (WMT_CONFIG, built_in_path))
    assert names["tagger"] == built_in["tagger"]
    assert names["translators"] == ["mined", *built_in["translators"]]


@pytest.mark.slow
def test_wmt_config_trains_and_translates_unseen_names(server, wmt_config, run_namt, tmp_path):
    texts = {path.name: path.read_text("utf-8") for path in TOY_DATA.glob("t*.[ze][hn]")}
    rows = zip(texts["train.en"].splitlines(), texts["train.zh"].splitlines(), strict=True)
    url = wmt_config.data.train["commentary"].tsv
    corpus = "".join(f"{english}\t{chinese}\n" for english, chinese in rows)
    (server.directory / url.rpartition("/")[2]).write_bytes(gzip.compress(corpus.encode()))
    for name, stem in (("wmt19", "tune"), ("wmt20", "test"), ("wmt22", "test")):
        publish_test_set(server.directory, name, texts[f"{stem}.zh"], texts[f"{stem}.en"])
    # The optional packages take minutes to read, and the built-in model's tests cover them.
    translators = [use.name for use in wmt_config.names.translators]
    overrides = [f"--set=data.train.commentary.tsv={url}", f"--set=names.translators={translators}"]
    model = tmp_path / "model"
    assert run_namt("train", WMT_CONFIG, "--out", model, "--threads", 1, *overrides).status == 0
    assert sorted(server.requests) == [
        f"/{url.rpartition('/')[2]}",
        *(f"/wmt{year}.tgz" for year in (19, 20, 22)),
    ]
    translation = run_namt("translate", model, stdin="部长王文静访问了乌拉圭。\n").out
    assert "Wang Wenjing" in translation
    assert "Uruguay" in translation


def test_read_evaluation_set_unavailable_set_raises(wmt_config):
    with pytest.raises(NamtError, match="sacrebleu cannot download wmt19"):
        read_evaluation_set(wmt_config.data.tune, wmt_config)
    misspelled = wmt_config.data.tune.model_copy(update={"sacrebleu": "wtm20"})
    with pytest.raises(NamtError, match="Did you mean 'wmt20'"):
        read_evaluation_set(misspelled, wmt_config)


def add_credentials(url):
    return url.replace("://", "://reader:SECRET@") + "?token=SECRET"


def test_train_url_credentials_reach_only_the_server(server, run_namt, tiny_config, tmp_path):
    shutil.copy(TOY_DATA / "train.zh", server.directory)
    override = f"data.train.toy.source={add_credentials(f'{server.url}/train.zh')}"
    options = ["--set", override, "--set", "data.tune=null", "--threads", 1]
    result = run_namt("train", tiny_config, "--out", tmp_path / "model", *options)
    assert (result.status, server.requests) == (0, ["/train.zh?token=SECRET"])
    assert f"{server.url}/train.zh" in (tmp_path / "model" / "namt-model.json").read_text()
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert "SECRET" not in f"{result}{files}"
    assert not any(b"SECRET" in path.read_bytes() for path in files)


@pytest.mark.parametrize(
    "override",
    [
        "data.train.toy.source={url}/missing.zh?token=SECRET",
        "data.train.toy.source={url}/short.zh?token=SECRET",
        "data.train.toy.source=ftp://reader:SECRET@localhost/a.zh?token=SECRET",
        "data.train.toy.source=[{url}/short.zh",
        "{url}/short.zh",
    ],
)
def test_train_error_omits_url_credentials(server, run_namt, tiny_config, tmp_path, override):
    (server.directory / "short.zh").write_text("好\n")
    override = override.format(url=server.url.replace("://", "://reader:SECRET@"))
    result = run_namt("train", tiny_config, "--out", tmp_path / "model", "--set", override)
    assert result.status == 1
    assert "SECRET" not in result.err


def test_download_file_different_queries_are_cached_separately(server):
    (server.directory / "a.txt").write_text("text")
    assert download_file(f"{server.url}/a.txt?id=1") != download_file(f"{server.url}/a.txt?id=2")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("https://token@host/a.gz#key=1", "https://host/a.gz"),
        ("https://me@mail.org:p@ss@host:8080/a", "https://host:8080/a"),
        ("https://me:p/s#s@host/a", "https://host/a"),
        ("https://host:8080/package@1.0/a", "https://host:8080/package@1.0/a"),
        ("Cannot read https://host/a?sig=x.y. Why?", "Cannot read https://host/a. Why?"),
    ],
)
def test_redact_urls_removes_only_credentials(text, expected):
    assert redact_urls(text) == expected
