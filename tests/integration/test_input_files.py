"""Encodings, line endings and compression of input files, for every command that reads one."""

import gzip

import pytest

from support.named_system import NAME_MEMORY_OVERRIDES

FILES = {
    "ZH": ["部长 王建国访问了北京。", "", "王建国说， 公司|||将发展[X]。"],
    "EN": ["Minister Wang Jiangou visited Peking.", "", "Wang said the <s> company will grow."],
    "REF": ["Minister Wang Jianguo visited Beijing.", "", "Wang said that the firm will grow."],
    "NAMES": ["王建国", "", "约翰 史密斯"],
    "DOCS": ["一", "一", "一"],
    "TERMS": ["北京,Beijing (city),LOC", "王建国,Wang Jianguo,PER"],
    "LIST": ["0 ||| Wang Jianguo ||| f= 0 ||| 0", "2 ||| 王 Wang said ||| f= 0 ||| 0"],
}
COMMANDS = [
    "translate MODEL -i ZH --docs DOCS --glossary TERMS --threads 1",
    "check MODEL --source ZH --translation EN --docs DOCS --glossary TERMS --format jsonl"
    " --align lines",
    "names tag MODEL -i ZH",
    "names translate MODEL --type PER -i NAMES --glossary TERMS",
    "names extract MODEL --source ZH --translation EN --docs DOCS --align lines",
    "rerank MODEL --source ZH --nbest LIST --docs DOCS",
    "score EN --ref REF --metric bleu --samples 100",
    "perplexity MODEL -i EN",
    "align --source ZH --target EN --languages zh en --threads 1",
    "tune MODEL --source ZH --ref REF --docs DOCS --out OUT --threads 1",
]
FILE_ENCODERS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "unended": lambda text: text[:-1].encode(),
    "gz": lambda text: gzip.compress(text.encode()),
}


@pytest.fixture
def run_command(run_namt, train_tiny, tmp_path):
    def run_command(command, *options, encode_text=str.encode, **replacements):
        paths = {"MODEL": train_tiny(*NAME_MEMORY_OVERRIDES), "OUT": tmp_path / "OUT"}
        for name, lines in (FILES | replacements).items():
            paths[name] = tmp_path / name
            paths[name].write_bytes(encode_text("".join(f"{line}\n" for line in lines)))
        outcome = run_namt(*(paths.get(word, word) for word in command.split()), *options)
        if "OUT" in command and not outcome.status:
            return outcome._replace(out=(paths["OUT"] / "weights.json").read_text())
        return outcome

    return run_command


@pytest.mark.parametrize("command", COMMANDS)
def test_command_with_file_variant_matches_plain_utf8(run_command, tmp_path, command):
    expected = run_command(command)
    assert (expected.status, bool(expected.out)) == (0, True), expected.err
    for variant, encode_text in FILE_ENCODERS.items():
        assert run_command(command, encode_text=encode_text).out == expected.out, variant
    for encoding in ("gbk", "utf-16"):

        def encode_text(text, encoding=encoding):
            return text.encode(encoding)

        assert (
            run_command(command, "--encoding", encoding, encode_text=encode_text).out
            == expected.out
        )
        if (
            result := run_command(command, encode_text=encode_text)
        ).out != expected.out:  # English is the same in GBK.
            assert result.status == 1
            assert all(part in result.err for part in (str(tmp_path), "line 1", "encoding"))


@pytest.mark.parametrize("command", COMMANDS)
def test_command_splits_lines_only_at_line_feed(run_command, command):
    expected = run_command(command)
    texts, separators = ("ZH", "EN", "REF", "NAMES"), "\u2028\u2029\x85\f\r "
    result = run_command(
        command, **{n: [line.replace(" ", separators) for line in FILES[n]] for n in texts}
    )
    assert result.status == 0, result.err
    assert result.out.count("\n") == expected.out.count("\n")


@pytest.mark.parametrize(
    ("command", "short"),
    [
        (command, name)
        for command in COMMANDS
        for name in ("EN", "REF", "DOCS")
        if name in command.split() and not command.startswith("perplexity")
    ],
)
def test_command_with_line_count_mismatch_reports_both_counts(
    run_command, tmp_path, command, short
):
    result = run_command(command, **{short: FILES[short][:2]})
    assert (result.status, result.out) == (1, "")
    assert result.err.count(str(tmp_path)) == 2
    assert all(part in result.err for part in (f"{short} has 2", "has 3"))


@pytest.mark.parametrize("command", [command for command in COMMANDS if "TERMS" in command])
def test_command_with_spreadsheet_glossary_matches_plain_glossary(run_command, command):
    rows = [
        "Type;Source;Target",
        ";;",
        'LOC; 北京 ;"Beijing (city)"',
        "",
        "PER;王建国;Wang Jianguo ",
    ]
    expected = run_command(command, NAMES=["北京"]).out
    assert run_command(command, TERMS=rows, NAMES=["北京"]).out == expected
    assert "Beijing (city)" in expected


@pytest.mark.parametrize(
    ("command", "limit"),
    [
        (COMMANDS[0], "1,000,000 characters"),
        (COMMANDS[1], "the limit is 10,000"),
        (COMMANDS[3], "200 characters"),
        (COMMANDS[4], "the limit is 10,000"),
        (COMMANDS[5], "1,000 tokens"),
    ],
)
def test_command_with_line_over_limit_reports_line_number(run_command, command, limit):
    lines = ["好", "", "好 " * 1001 + " " * 10**6]
    result = run_command(command, ZH=lines, NAMES=lines)
    assert result.status == 1
    assert limit in result.err
    assert "line 3" in result.err.lower()
