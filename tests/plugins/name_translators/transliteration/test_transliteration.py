import numpy as np
import pytest

from namt_core.ragged import Ragged
from namt_core.search.ngram_table import NgramTable
from namt_core.sorted_rows import SortedRows
from namt_core.storage.model_directory import load_model
from namt_core.vocabulary import END_WORD, hash_word
from namt_plugins.name_translators.transliteration.alignment import align_characters
from namt_plugins.name_translators.transliteration.examples import count_word_pairs
from namt_plugins.name_translators.transliteration.known_words import (
    KnownWord,
    KnownWords,
    save_known_words,
)
from namt_plugins.name_translators.transliteration.scoring import (
    create_start_context,
    score_continuations,
)
from namt_toolkit.lm.state import LmState
from namt_toolkit.lm.tables import build_table_descriptors
from support.named_system import NAMED, TRANSLITERATIONS, translate_name


@pytest.fixture(scope="module")
def directory(train_tiny):
    return train_tiny(*NAMED)


def test_align_characters_recovers_chunks():
    readings = {"卡": "ka", "斯": "s", "曼": "man", "奥": "o"}
    words = [a + b + c for a in readings for b in readings for c in readings]
    pairs = [(word, "".join(readings[c] for c in word)) for word in words]
    assert align_characters(pairs) == [[readings[c] for c in word] for word in words]


def test_count_word_pairs_splits_names_into_parts():
    names = [("马克·吐温", "Mark Twain", 2), ("马克", "Mark", 1), ("王毅", "Wang Yi", 1)]
    assert count_word_pairs(names) == {("马克", "Mark"): 3, ("吐温", "Twain"): 2}


@pytest.mark.parametrize("word", ["toma", "nilokas", "zzq", "t"])
def test_score_continuations_equals_sentence_score(directory, word):
    table = NgramTable.load(
        load_model(directory).directories["name_translator.transliteration"], "letters"
    )
    models, keys = [(((table, 1.0),), 1.0)], [hash_word(letter) for letter in word]
    start = create_start_context()
    addition = Ragged.from_rows([[*keys, hash_word(END_WORD)]], np.int64)
    scores, _ = score_continuations(
        build_table_descriptors(models), start, addition, np.zeros(1, np.int64)
    )
    expected = LmState(models).score_sentences(Ragged.from_rows([keys], np.int64))
    assert scores == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("托尼洛", "Tonilo"),
        ("马克·洛托马", "Mark Lotoma"),
        ("托尼-安娜", "Toni-Anna"),
        ("Eddie·史密斯", "Eddie Smith"),
        ("格鲁吉亚", "Georgia"),
    ],
)
def test_translate_foreign_name_returns_expected_spelling(directory, name, expected):
    assert translate_name(directory, "transliteration", name, "PER")[0] == expected


@pytest.mark.parametrize("name", ["环境科学研究院", "", "·", "托" * 500, "🙂"])
def test_translate_non_name_returns_no_candidates(directory, name):
    assert translate_name(directory, "transliteration", name, "ORG") == []


def train_with(train_tiny, settings):
    translator = f"{{use: transliteration, files: ['{TRANSLITERATIONS}'], {settings}}}"
    return train_tiny(*NAMED, f"names.translators=[{translator}]")


def test_translate_with_spelling_list_prefers_real_name(train_tiny, directory, tmp_path):
    candidates = translate_name(directory, "transliteration", "托尼洛托马", "PER")
    (tmp_path / "surnames.tsv").write_text(f"{candidates[2]}\t12\nSmith\t900\n", "utf-8")
    listed = train_with(train_tiny, f"spellings: ['{tmp_path / 'surnames.tsv'}']")
    assert translate_name(listed, "transliteration", "托尼洛托马", "PER")[0] == candidates[2]


def test_train_with_lists_skips_japanese_and_held_out_rows(train_tiny, tmp_path):
    rows = ["洛托\tLoto\tPER\tQ1", "马托\tMato\tPER\tQ2 ja", "尼托\tNito\t?\t"]
    (tmp_path / "list.tsv").write_text("\n".join(rows), "utf-8")
    (tmp_path / "test.tsv").write_text("尼托\tNeato\n", "utf-8")
    model = train_with(
        train_tiny, f"lists: ['{tmp_path / 'list.tsv'}'], held_out: '{tmp_path / 'test.tsv'}'"
    )
    directory = load_model(model).directories["name_translator.transliteration"]
    words = SortedRows.load(directory / "words.tsv")
    assert [bool(words.get(source)) for source in ("洛托", "马托", "尼托")] == [True, False, False]


@pytest.mark.parametrize(
    ("chunks", "is_valid"),
    [(["an", "n", "\t"], True), (["a", "", "nn"], True), (["an", "\t"], False), (["é"], True),
     (["anna", "\t"], True), (["b"], False), (["annab"], False)],
)  # fmt: skip
def test_extend_nodes_accepts_only_prefixes_of_known_words(tmp_path, chunks, is_valid):
    save_known_words([KnownWord(word, word.title()) for word in ("anna", "ann", "éa")], tmp_path)
    known = KnownWords(tmp_path)
    nodes = known.root
    for chunk in chunks:
        letters = Ragged.from_rows([list(chunk.encode())], np.int64)
        nodes = known.extend_nodes(nodes, letters, np.zeros(1, np.int64))
    assert (nodes[0, 0] < nodes[0, 1]) == is_valid


@pytest.mark.parametrize(
    "name", ["托马-环境合作委员会", "托尼·汽车集团", "托尼洛托马军队", "普通本科"]
)
def test_translate_organization_with_ordinary_words_returns_no_candidates(directory, name):
    assert translate_name(directory, "transliteration", name, "ORG") == []
