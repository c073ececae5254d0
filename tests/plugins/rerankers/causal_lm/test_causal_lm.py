"""These tests use CUDA if there is a GPU."""

from types import SimpleNamespace

import numpy as np
import pytest

from namt_core.errors import NamtError
from support.toy_language import ToyLanguage, create_component

pytestmark = pytest.mark.slow

WORDS = ["<s>", "<unk>", "a", "b", "c", "d"]
TEXTS = ["a b c", "a b d c", "b a", "d b d c"]
MODEL = SimpleNamespace(writer=SimpleNamespace(write=lambda words: [f" {w.text}" for w in words]))
SIZES = {"vocab_size": 6, "hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
ARCHITECTURES = {"gpt2": {}, "llama": {"intermediate_size": 16}, "bloom": {}}


def save_random_model(directory, architecture):
    transformers = pytest.importorskip("transformers")
    from tokenizers import Tokenizer, models, pre_tokenizers

    transformers.set_seed(0)
    settings = SIZES | ARCHITECTURES[architecture] | {"bos_token_id": 0, "eos_token_id": 0}
    config = transformers.AutoConfig.for_model(architecture, initializer_range=0.5, **settings)
    network = transformers.AutoModelForCausalLM.from_config(config).eval()
    network.save_pretrained(directory)
    tokenizer = Tokenizer(models.WordLevel({word: i for i, word in enumerate(WORDS)}, "<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizer, bos_token="<s>"
    ).save_pretrained(directory)
    return network


def score_texts(directory, texts, **settings):
    reranker = create_component("reranker", "causal_lm", model=str(directory), **settings)
    reranker.load(directory, MODEL)
    lists = [ToyLanguage.build_hypotheses(*texts), ToyLanguage.build_hypotheses("a")]
    return reranker.score(ToyLanguage.build_document("x", "y"), lists)[0][:, 0]


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_score_any_architecture_equals_the_model_loss(tmp_path, architecture, caplog):
    network = save_random_model(tmp_path, architecture)
    import torch

    rows = [torch.tensor([[0, *map(WORDS.index, text.split())]]) for text in TEXTS]
    expected = [-network(row, labels=row).loss.item() * (row.shape[1] - 1) for row in rows]
    np.testing.assert_allclose(score_texts(tmp_path, TEXTS), expected, atol=1e-3)
    assert ("cannot share prefixes" in caplog.text) == (architecture == "bloom")


def test_score_over_max_cost_gets_the_lowest_score(tmp_path):
    save_random_model(tmp_path, "gpt2")
    exact, limited = (score_texts(tmp_path, TEXTS, max_cost=cost) for cost in (None, 1.25))
    np.testing.assert_allclose(limited, [*exact[:3], exact[:3].min()], atol=1e-3)


def test_score_shortlist_omits_only_unused_tokens_from_the_normalizer(tmp_path):
    save_random_model(tmp_path, "gpt2")
    exact = score_texts(tmp_path, TEXTS)
    np.testing.assert_allclose(score_texts(tmp_path, TEXTS, shortlist=2), exact, atol=1e-3)
    assert (score_texts(tmp_path, TEXTS, shortlist=1) > exact).all()


def test_load_empty_directory_raises(tmp_path):
    pytest.importorskip("transformers")
    with pytest.raises(NamtError, match="cannot load"):
        score_texts(tmp_path, TEXTS)
