import pytest

from namt_core import NamtError, Translator

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def pretrained_directory(tmp_path_factory):
    """A T5 model that has memorized one sentence, and outputs it for any input."""
    pytest.importorskip("ctranslate2")
    import torch
    import transformers

    pieces = ["<pad>", "</s>", "<unk>", "▁", "▁Good", "▁day"]
    tokenizer = transformers.T5Tokenizer(vocab=[(piece, -1.0) for piece in pieces], extra_ids=0)
    torch.manual_seed(0)
    config = transformers.T5Config(
        vocab_size=len(pieces),
        d_model=16,
        d_kv=8,
        d_ff=16,
        num_layers=1,
        num_heads=2,
        dropout_rate=0,
        decoder_start_token_id=0,
    )
    model = transformers.T5ForConditionalGeneration(config)
    optimizer = torch.optim.Adam(model.parameters(), 0.03)
    inputs = tokenizer(["好", "好 好 好", "day 好"], padding=True, return_tensors="pt")
    for _ in range(40):
        optimizer.zero_grad()
        model(**inputs, labels=torch.tensor([[4, 5, 1]] * 3)).loss.backward()
        optimizer.step()
    directory = tmp_path_factory.mktemp("t5")
    model.save_pretrained(directory)
    tokenizer.save_pretrained(directory)
    return directory


def load_translator(model, directory, *settings):
    engine = ", ".join(["use: ctranslate2", f"model: '{directory}'", *settings])
    return Translator.load(model, overrides=[f"engine={{{engine}}}"])


def test_translate_local_model_returns_its_output(tiny_model, pretrained_directory):
    assert load_translator(tiny_model, pretrained_directory).translate("你好") == "Good day"


def test_translate_model_ignores_source_keeps_entry_and_number(tiny_model, pretrained_directory):
    translator = load_translator(tiny_model, pretrained_directory)
    result = translator.translate("苹果卖了3.5亿元", glossary={"苹果": "Zorb"})
    assert result == "Zorb Good day 350 million yuan"


def test_translate_truncated_output_raises(tiny_model, pretrained_directory):
    translator = load_translator(tiny_model, pretrained_directory, "max_tokens: 1")
    with pytest.raises(NamtError, match="max_tokens"):
        translator.translate("你好")


def test_load_unknown_target_token_raises(tiny_model, pretrained_directory):
    with pytest.raises(NamtError, match="target_token"):
        load_translator(tiny_model, pretrained_directory, "target_token: xx")


def test_load_empty_directory_raises(tiny_model, pretrained_directory, tmp_path):
    with pytest.raises(NamtError, match="cannot load"):
        load_translator(tiny_model, tmp_path)
