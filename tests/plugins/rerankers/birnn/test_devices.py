"""The GPU code paths: their arithmetic on the CPU, and all of it on CUDA where available."""

from copy import deepcopy
from dataclasses import replace

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from namt_plugins.rerankers.birnn.cells import SigmoidCell
from namt_plugins.rerankers.birnn.class_softmax import ClassSoftmax
from namt_plugins.rerankers.birnn.passes import BatchRunner, split_into_runs
from namt_plugins.rerankers.birnn.reranker import score_document

pytestmark = pytest.mark.slow

every_variant = pytest.mark.parametrize("variant", ["paper", "gated", "joint"])
requires_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="requires CUDA")
DEVICES = ("cpu", "cuda")


def assert_equal_outputs_and_gradients(module, methods, *inputs):
    results = []
    for method in methods:
        output = method(*inputs)
        results.append([output, *torch.autograd.grad(output.square().sum(), module.parameters())])
    torch.testing.assert_close(*results, atol=1e-4, rtol=1e-4)


def test_fused_sigmoid_cell_matches_stepwise_cell():
    torch.manual_seed(0)
    cell = SigmoidCell(6)
    inputs = torch.randn(3, 5, 6), torch.randn(3, 6)
    assert_equal_outputs_and_gradients(cell, [cell.forward, cell.run_fused], *inputs)


def test_masked_softmax_matches_softmax_by_class():
    torch.manual_seed(0)
    layer = ClassSoftmax(4, np.array([9, 59, 9, 29, 9, 29, 29]), classes=3)
    methods = [layer.compute_by_class, layer.compute_masked]
    assert_equal_outputs_and_gradients(layer, methods, torch.randn(14, 4), torch.arange(14) % 7)


@every_variant
def test_backward_pass_on_accelerator_reads_no_tensor_values(get_trained_reranker, toy, variant):
    """Meta tensors have no values, so any synchronizing read raises."""
    reranker, data = get_trained_reranker(variant), toy.build_data(a=toy.generate_pairs(4))
    network = deepcopy(reranker.network).move_to(torch.device("meta")).train().requires_grad_()
    pairs = reranker.vocabularies.encode_text(data.text, data.links)
    runs = split_into_runs(np.arange(4), np.array([0, 0, 1, 1]))
    for features in BatchRunner(network, 100).iter_features(pairs, runs, np.random.default_rng(0)):
        features.sum().backward()
    assert all(tensor.grad.layout == torch.strided for tensor in network.parameters())


@pytest.fixture
def use_device(monkeypatch):
    # cuDNN's TF32 has three significant digits, too few for a comparison.
    monkeypatch.setattr(torch.backends.cudnn, "allow_tf32", False)
    target = "namt_plugins.rerankers.birnn.reranker.select_device"
    return lambda name: monkeypatch.setattr(target, lambda *_: torch.device(name))


def build_input(toy):
    targets = [target for _, target, _ in toy.generate_pairs(50, seed=3)]
    document = toy.build_document("f1 f2 f3 f4 f5 f6", "f2 f1 f77 f9 f9 f0")
    return document, [toy.build_hypotheses(*targets, ([], []))] * 2


def train_and_load(toy, variant, directory, data=None):
    directory.mkdir(exist_ok=True)
    reranker = toy.create_reranker(variant, dropout=0, epochs=2)
    reranker.train(data or toy.build_data(), directory)
    reranker.load(directory, toy.model)
    return reranker


@requires_cuda
@every_variant
def test_scores_on_cuda_match_cpu(get_trained_reranker, toy, variant):
    reranker = get_trained_reranker(variant)
    lists = reranker.encode(*build_input(toy))
    networks = [deepcopy(reranker.network).move_to(torch.device(name)) for name in DEVICES]
    np.testing.assert_allclose(*(score_document(n, lists) for n in networks), atol=1e-3)


@requires_cuda
@every_variant
def test_training_on_cuda_matches_cpu(toy, variant, use_device, tmp_path):
    scores = []
    for name in DEVICES:
        use_device(name)
        reranker = train_and_load(toy, variant, tmp_path / name)
        assert reranker.network.device.type == name
        scores.append(np.concatenate(reranker.score(*build_input(toy))))
    assert np.abs(scores[0] - scores[1]).mean() < 0.02 * np.abs(scores[0]).mean()


@requires_cuda
@every_variant
@pytest.mark.parametrize("first_device", DEVICES)
def test_training_resumed_on_cuda_matches_uninterrupted_training(
    toy, variant, first_device, use_device, tmp_path, monkeypatch
):
    use_device("cpu")
    data = toy.build_data()
    train_and_load(toy, variant, tmp_path / "expected", data)
    resumable_data = replace(data, checkpoints=tmp_path)
    vars(resumable_data).update(text=data.text, links=data.links)
    train_runs, calls = BatchRunner.train_runs, []

    def interrupt_second_epoch(*arguments):
        calls.append(None)
        if len(calls) == 2:
            raise KeyboardInterrupt
        train_runs(*arguments)

    monkeypatch.setattr(BatchRunner, "train_runs", interrupt_second_epoch)
    use_device(first_device)
    with pytest.raises(KeyboardInterrupt):
        train_and_load(toy, variant, tmp_path / "actual", resumable_data)
    use_device("cuda")
    train_and_load(toy, variant, tmp_path / "actual", resumable_data)
    assert len(calls) == 3
    expected, actual = (
        load_file(tmp_path / n / "network.safetensors") for n in ("expected", "actual")
    )
    assert max((expected[name] - actual[name]).float().abs().mean() for name in expected) < 0.02


@requires_cuda
@every_variant
def test_adaptation_on_cuda_matches_cpu(train_adapted, toy, variant, use_device, tmp_path):
    use_device("cpu")
    base = train_and_load(toy, variant, tmp_path / "base")
    document, lists = build_input(toy)
    tune, scores = toy.generate_pairs(40, seed=5, words=range(3)), []
    for name in DEVICES:
        base.network.move_to(torch.device(name))
        reranker = train_adapted(tune, base, self_adapt=True, rates=[1e-6, 0.003])
        scorers = reranker, reranker.adapt([document], [lists])
        scores.append(np.array([scorer.score(document, lists) for scorer in scorers]))
    assert np.abs(scores[0] - scores[1]).mean() < 0.02 * np.abs(scores[0]).mean()
