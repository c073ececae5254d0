from types import SimpleNamespace

import numpy as np
import pytest

from namt_core.corpus import CorpusPart
from namt_core.hypotheses import Hypotheses
from namt_core.plugin import Settings
from namt_core.postprocessing import Renderer
from namt_core.ragged import Ragged
from namt_core.text import Sentence, Token, TokenKind, Word
from namt_plugins.languages.latin import LatinSettings
from namt_plugins.languages.latin.casing import Casing
from namt_plugins.languages.latin.surface_case import SurfaceCase, WordProperties
from namt_plugins.languages.latin.titles import capitalize_titles
from namt_plugins.languages.latin.tokenizer import LatinTokenizer
from namt_plugins.languages.latin.writer import TruecaseWriter
from namt_toolkit.corpora.text_building import build_text_from_tokens
from namt_toolkit.executors.local import LocalExecutor

TOKENIZER = LatinTokenizer(LatinSettings())
SENTENCES = [
    "The Ministry of Foreign Affairs said that foreign trade grew in the U.S. and Paris.",
    "A ministry of that size has many affairs, and I like foreign films.",
    "iPhone sales grew.",
    "NASA said so.",
    "Markets Rally After Strong Earnings",
] * 5


def build_text(lines):
    return build_text_from_tokens(lines, [TOKENIZER.tokenize(line) for line in lines])


@pytest.fixture(scope="module")
def writer(tmp_path_factory):
    lines = [*SENTENCES, "Lhasa"]
    end = len(SENTENCES)
    parts = [CorpusPart("news", 0, end, False), CorpusPart("words", end, end + 1, True)]
    text = SimpleNamespace(target=build_text(lines), parts=parts)
    monolingual = {"more": build_text(["We saw Rome."])}
    data = SimpleNamespace(text=text, monolingual=monolingual, seed=1, executor=LocalExecutor(1))
    model_directory = tmp_path_factory.mktemp("writer")
    TruecaseWriter(Settings()).train(data, model_directory)
    loaded = TruecaseWriter(Settings())
    config = SimpleNamespace(target=SimpleNamespace(language="en"))
    loaded.load(model_directory, SimpleNamespace(config=config))
    return loaded


@pytest.mark.parametrize(
    "line",
    [
        "That Ministry of Foreign Affairs said that foreign trade grew.",
        "iPhone sales grew. NASA said so.",
        "In Lhasa and Rome, strong markets rally.",
        'He said: "The 25-year-old\'s firm (in Paris) grew 5% to $3.5 billion!"',
        "It fell to -5 in 2015-2020, and/or ended 3:0 in the U.S.",
        "<b>Foreign trade</b>, <i>and <u>more</u></i> grew.",
        "",
    ],
)
def test_write_inverts_tokenization(writer, line):
    words = [Word(token.word, token.kind) for token in TOKENIZER.tokenize(line)]
    segments = writer.write(words)
    assert len(segments) == len(words)
    assert "".join(segments) == line


def test_write_drops_comma_before_punctuation(writer):
    words = [Word(text) for text in ["“", "trade", ",", "”", ",", "grew", ",", "."]]
    assert "".join(writer.write(words)) == '"Trade", grew.'


def test_write_preserves_case_of_verbatim_words(writer):
    words = [Word(text, TokenKind.VERBATIM) for text in ("de Gaulle", "paris", "%s")]
    assert writer.write(words) == ["de Gaulle", " paris", " %s"]


def test_surface_case_with_multibyte_lines_finds_capitals_and_initials():
    text = build_text(["“Él vio” 北京 NATO.", "", 'He said, "Go to École." Then: Run'])
    case = SurfaceCase(text, WordProperties(text.vocabulary), is_lexicon=False)
    words = np.array(text.vocabulary.decode(text.words.values))
    assert words[case.has_capital].tolist() == ["él", "nato", "he", "go", "école", "then", "run"]
    assert words[case.is_initial].tolist() == ["él", "he", "go", "then", "run"]
    assert [form for _, form in case.count_forms(~case.is_capitalized & case.has_capital)] == [
        "Él",
        "NATO",
        "École",
    ]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("读 《 甲 乙 丙 》", ["Read Films of NASA", "Read NASA Films"]),
        ("读 《 甲 乙 丙 。", ["Read films of NASA", "Read NASA films"]),
        ("读 “ 甲 乙 丙 ”", ["Read films of NASA", "Read NASA films"]),
    ],
)
def test_render_line_capitalizes_only_words_linked_to_title(writer, source, expected):
    tokens = [Token(word, 2 * index, 2 * index + 1) for index, word in enumerate(source.split())]
    hypotheses = Hypotheses(
        [Word(text) for text in ("read", "films", "of", "nasa")],
        Ragged.from_rows([[0, 1, 2, 3], [0, 3, 1]]),
        Ragged.from_rows([[(0, 0), (4, 1), (3, 2), (2, 3)], [(0, 0), (2, 1), (4, 2)]]),
        np.array([0.0, -1.0]),
        (),
        np.zeros((2, 0)),
    )
    renderer = Renderer(SimpleNamespace(writer=writer), None, details=False)
    translations = renderer.render_line(source, [(Sentence(source, 0, tokens), hypotheses)], 2)
    assert [translation.text for translation in translations] == expected


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("“ i like “ films ” . ”", "\"I like 'films'.\""),
        ("“ trade ” and “ films ”", '"Trade" and "films"'),
        ("“ i like “ films ”", '"I like "films"'),
    ],
)
def test_write_uses_single_quotes_only_inside_closed_pair(writer, words, expected):
    assert "".join(writer.write(list(map(Word, words.split())))) == expected


def test_capitalize_titles_with_ambiguous_acronym_follows_its_context():
    casing = Casing({"us": "2US"}, {"B the us": 9, "B about us": -9})
    sentence = Sentence("《甲》", 0, [Token(word, i, i + 1) for i, word in enumerate("《甲》")])
    hypotheses = Hypotheses(
        [Word(text) for text in ("the", "about", "us", "eBay")],
        Ragged.from_rows([[0, 2, 3], [1, 2, 3]]),
        Ragged.from_rows([[(1, 0), (1, 1), (1, 2)]] * 2),
        np.zeros(2),
        (),
        np.zeros((2, 0)),
    )
    cased = capitalize_titles(sentence, hypotheses, casing.restore_case)
    texts = [" ".join(word.text for word in cased.words(row)) for row in range(2)]
    assert texts == ["the US eBay", "About Us eBay"]
