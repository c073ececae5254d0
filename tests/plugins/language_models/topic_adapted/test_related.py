import weakref
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from namt_core.ragged import Ragged
from namt_core.text import Proposal, Token, Word
from namt_core.vocabulary import FIRST_WORD, Vocabulary
from namt_plugins.language_models.topic_adapted import RelatedSettings
from namt_plugins.language_models.topic_adapted.adapted import RetrievalModel
from namt_plugins.language_models.topic_adapted.collection import DocumentCollection
from namt_plugins.language_models.topic_adapted.related import RelatedDocuments
from namt_toolkit.corpora.text_building import build_text_from_tokens
from support.lm_helpers import score_words, sum_probabilities
from support.synthetic_topics import make_document, make_topic_data, train_and_load

ARTICLES = ["Oslo fjord", "ferry .", "Cairo desert", "camel .", "Lima coast", "fog ."]


def tokenize(line):
    return [Token(word, 0, 0) for word in line.split()]


@pytest.fixture
def train_related(tmp_path):
    def train_related(article_ids=None, **settings):
        data = make_topic_data()
        articles = build_text_from_tokens(ARTICLES, list(map(tokenize, ARTICLES)))
        vars(data).update(monolingual={"articles": articles}, directories={"monolingual": tmp_path})
        if article_ids:
            (tmp_path / "training" / "articles").mkdir(parents=True)
            np.save(tmp_path / "training" / "articles" / "documents.npy", article_ids)
        tokenizer = SimpleNamespace(tokenize=tokenize)
        model = SimpleNamespace(target_tokenizer=tokenizer, lexicon=data.lexicon)
        component = RelatedDocuments(RelatedSettings(**{"words": 200, **settings}))
        return train_and_load(component, data, tmp_path / "model", model)

    return train_related


def make_named_document(*candidates):
    document = make_document("name")
    sentence = document.sentences[0]
    sentence.proposals = [Proposal(0, 1, (Word(t),), name=sentence.names[0]) for t in candidates]
    return document


def find_best_word(mixture, words):
    return words[score_words(mixture, [[word] for word in words]).values[::2].argmax()]


@pytest.mark.parametrize("topic", "ABC")
def test_related_by_names_uses_first_translation_of_name(train_related, topic):
    mixture = train_related().mixture(make_named_document(f"NAME-{topic}1", "NAME-A2", "NAME-B2"))
    assert find_best_word(mixture, ["NAME-A0", "NAME-B0", "NAME-C0"]) == f"NAME-{topic}0"


def test_related_by_words_translates_with_lexicon(train_related):
    mixture = train_related(terms="words").mixture(make_document("name-c1 unseen"))
    assert find_best_word(mixture, ["NAME-A0", "NAME-B0", "NAME-C0"]) == "NAME-C0"


@pytest.mark.parametrize(
    ("settings", "expected"),
    [({"segment": 2}, "camel"), ({"article_ids": [0, 1, 1, 2, 2, 2]}, "ferry")],
)
def test_related_follows_monolingual_ids_or_segments(train_related, settings, expected):
    model = train_related(corpora=["articles"], words=4, **settings)
    mixture = model.mixture(make_named_document("Cairo"))
    assert find_best_word(mixture, ["fog", "ferry", "camel"]) == expected
    assert "NAME-A0" not in model.collection.vocabulary


def test_related_without_known_name_reuses_one_normalized_sample(train_related):
    model = train_related()
    mixture = model.mixture(make_document("no tagged word"))
    assert mixture == model.mixture(make_named_document("Unseen")) == model.mixture(make_document())
    words = model.collection.vocabulary.words[FIRST_WORD:]
    assert sum_probabilities(mixture, [], words) == pytest.approx(1, abs=0.01)


def test_related_random_control_depends_only_on_document_text(train_related):
    model, document = train_related(terms="random"), make_document("x")
    first, same, other = (
        model.mixture(d)[0][0].entries.tobytes()
        for d in (document, replace(document), make_document("y"))
    )
    assert first == same != other


def test_related_with_many_live_documents_keeps_only_recent_tables(train_related, monkeypatch):
    monkeypatch.setattr(f"{RetrievalModel.__module__}.MAX_CACHED_DOCUMENTS", 2)
    model, documents = train_related(), [make_named_document("NAME-A1") for _ in range(3)]
    tables = [weakref.ref(model.mixture(document)[0][0]) for document in documents]
    assert [table() is not None for table in tables] == [False, True, True]


def test_collection_ranks_rare_word_first_and_truncates_long_document():
    vocabulary = Vocabulary(["common", "rare", "other"])
    rows = [["common"], ["common"], *[["rare", "other"]] * 50, ["other"]]
    sentences = Ragged.from_rows([vocabulary.encode(row) for row in rows])
    documents = np.array([7, 3, *[5] * 50, 9])
    collection = DocumentCollection.build([(sentences, documents)], vocabulary, seed=1)
    selected = collection.select_sentences(collection.score_documents({"common": 1, "rare": 1}), 6)
    assert vocabulary.decode(selected.values) == ["rare", "other"] * 3
