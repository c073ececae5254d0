"""Tokenizers and label schemes, with tiny RoBERTa models whose label depends only on the token."""

import pytest

from namt_plugins.taggers.huggingface.labels import LabeledToken, decode_entities
from support.annotated_text import tag_line, train_tagger


@pytest.mark.parametrize(
    "labels",
    [
        "B-PER I-PER I-PER B-PER O B-LOC I-LOC",
        "B-PER I-PER E-PER S-PER O B-LOC E-LOC",
        "B-PER M-PER E-PER S-PER O B-LOC E-LOC",
        "B_PER I_PER L_PER U_PER O LOC LOC",
    ],
)
def test_decode_entities_any_scheme_gives_whole_names(labels):
    tokens = [LabeledToken(i, i + 1, label, 0.5) for i, label in enumerate(labels.split())]
    expected = [(0, 3, "PER", 0.5), (3, 4, "PER", 0.5), (5, 7, "LOC", 0.5)]
    assert decode_entities("王小明李在北京", tokens) == expected


def test_decode_entities_subwords_take_label_of_first_token():
    spans = [(0, 2, "O"), (2, 6, "B-PER"), (6, 9, "B-LOC"), (9, 10, "O")]
    spans += [(10, 11, "S-LOC"), (10, 11, "S-PER")]
    entities = decode_entities("to Merkel,京", [LabeledToken(*span, 1.0) for span in spans])
    assert [entity[:3] for entity in entities] == [(3, 9, "PER"), (10, 11, "LOC")]


@pytest.fixture(scope="module")
def tagger(tiny_config, tmp_path_factory):
    """A SentencePiece tokenizer without a length limit, and a model with 34 positions."""
    transformers, torch = pytest.importorskip("transformers"), pytest.importorskip("torch")
    from tokenizers import Tokenizer, models, pre_tokenizers, processors

    labels = dict.fromkeys(["<s>", "<pad>", "</s>", "<unk>", "▁", "在", "说"], "O")
    labels |= {"王": "B-PER", "小": "M-PER", "明": "E-PER", "北京": "S-LOC"}
    labels |= {"▁Mer": "S-PER", "kel": "O"}
    tokenizer = Tokenizer(models.Unigram([(piece, -1.0) for piece in labels], 3))
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    tokenizer.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
    names = sorted(set(labels.values()))
    config = transformers.RobertaConfig(
        vocab_size=len(labels),
        hidden_size=len(names),
        num_hidden_layers=0,
        num_attention_heads=1,
        max_position_embeddings=34,
        id2label=dict(enumerate(names)),
    )
    model, identity = transformers.RobertaForTokenClassification(config), torch.eye(len(names))
    embeddings = identity[[names.index(label) for label in labels.values()]]
    model.roberta.embeddings.word_embeddings.weight.data = embeddings
    model.classifier.weight.data = identity
    directory = tmp_path_factory.mktemp("roberta")
    model.save_pretrained(directory)
    transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(directory)
    return train_tagger(tiny_config, f"{{use: huggingface, source: {directory}}}")


@pytest.mark.slow
@pytest.mark.parametrize("repeat_count", [1, 40])
def test_tag_sentencepiece_line_of_any_length_finds_each_name(tagger, repeat_count):
    expected = [("王小明", "PER"), ("北京", "LOC"), ("Merkel", "PER")]
    line = "王小明在北京说 Merkel说" * repeat_count
    assert tag_line(tagger, line, "source") == expected * repeat_count
