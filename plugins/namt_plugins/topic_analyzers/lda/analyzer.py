"""LDA with the mixture weights of Wang, Li and Ji's equation 4.

The paper counts the topics that a Gibbs sampler gives each word. gensim is variational, so the
counts here are expected ones.
"""

from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from namt_core.ragged import map_array
from namt_core.text import Document
from namt_core.training_data import TrainingData
from namt_core.vocabulary import FIRST_WORD, Vocabulary
from namt_plugins.topic_analyzers.lda import LdaSettings
from namt_toolkit.topics.analyzer import BaseAnalyzer

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from namt_toolkit.topics.documents import TopicDocuments

UPDATES_PER_PASS = 10
WORD_PRIOR = 0.1

# gensim takes a second to import and only training needs it, but its absence should show early.
if find_spec("gensim") is None:
    raise ModuleNotFoundError("No module named 'gensim'")


class LdaAnalyzer(BaseAnalyzer):
    """The `lda` analyzer."""

    settings: LdaSettings

    def fit_topics(
        self, documents: "TopicDocuments", topic_count: int, data: TrainingData, directory: Path
    ) -> NDArray:
        """Fit LDA, save P(topic | term), and return each document's most probable topic."""
        from gensim.matutils import Sparse2Corpus
        from gensim.models import LdaModel

        bags = list(Sparse2Corpus(documents.counts, documents_columns=False))
        lda = LdaModel(
            num_topics=topic_count,
            id2word=dict(enumerate(documents.terms)),
            eta=WORD_PRIOR,
            offset=UPDATES_PER_PASS,
            eval_every=None,
            random_state=data.seed,
        )
        # Shuffle, so that each online update contains documents of every corpus.
        order = np.random.default_rng(data.seed).permutation(len(bags))
        # With gensim's flat initialization, a few topics absorb all documents.
        lda.state.sstats[:] = _seed_topics(documents.counts, topic_count, data.seed)
        lda.sync_state()
        lda.update(
            [bags[index] for index in order],
            passes=self.settings.passes,
            chunksize=max(1, len(bags) // UPDATES_PER_PASS),
        )
        mixtures, counts = lda.inference(bags, collect_sstats=True)
        counts = counts.T + np.finfo(np.float32).tiny
        np.save(directory / "topics_of_term.npy", counts / counts.sum(axis=1, keepdims=True))
        Vocabulary(documents.terms).save(directory, "terms")
        return mixtures.argmax(axis=1)

    def load_parameters(self, directory: Path) -> None:
        """Load the terms and their topic distributions."""
        self._terms = Vocabulary.load(directory, "terms")
        self._term_topics = map_array(directory / "topics_of_term.npy")

    def infer_topic_distribution(self, document: Document, terms: list[str]) -> NDArray | None:
        """Return the mean topic distribution of the known `terms`, or None if there are none."""
        ids = self._terms.encode(terms)
        rows = ids[ids >= FIRST_WORD] - FIRST_WORD
        if not len(rows):
            return None
        weights = self._term_topics[rows].sum(axis=0, dtype=np.float64)
        return weights / weights.sum()


def _seed_topics(counts: "csr_array", topic_count: int, seed: int) -> NDArray:
    """Return [topic_count, term_count] initial counts, from a k-means clustering."""
    from sklearn.cluster import KMeans
    from sklearn.feature_extraction.text import TfidfTransformer

    vectors = TfidfTransformer().fit_transform(counts)
    vectors.indices, vectors.indptr = (
        vectors.indices.astype(np.int32),
        vectors.indptr.astype(np.int32),
    )
    nearest = KMeans(topic_count, max_iter=10, random_state=seed).fit_predict(vectors)
    return (nearest == np.arange(topic_count)[:, None]).astype(np.float32) @ counts
