import pickle

from namt_core.vocabulary import Vocabulary, load_shared_vocabulary


def test_load_shared_vocabulary_with_equal_files_returns_one_object(tmp_path):
    for name, words in {"first": ["a", "中"], "second": ["a", "中"], "other": ["中", "a"]}.items():
        Vocabulary(words).save(tmp_path, name)
    first, second, other = (
        load_shared_vocabulary(tmp_path, name) for name in ("first", "second", "other")
    )
    assert first is second
    assert other.words[-2:] == ["中", "a"]


def test_vocabulary_load_with_added_word_keeps_other_copies_unchanged(tmp_path):
    Vocabulary(["a"]).save(tmp_path, "words")
    shared, loaded = load_shared_vocabulary(tmp_path, "words"), Vocabulary.load(tmp_path, "words")
    loaded.add("b")
    assert "b" not in shared
    assert pickle.loads(pickle.dumps(loaded)).keys.tolist() == Vocabulary("ab").keys.tolist()
