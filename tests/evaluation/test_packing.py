"""Each test runs on the CPU, and again on a GPU where there is one."""

# ruff: noqa: E402
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

torch = pytest.importorskip("torch")

from afrocorpus.evaluation.cross_entropy import total_nats
from afrocorpus.evaluation.hardware import Hardware
from afrocorpus.evaluation.likelihood import label_losses, pack_for, start_packing, total_loss
from afrocorpus.evaluation.packing import Offsets
from afrocorpus.evaluation.windows import cut_windows
from afrocorpus.tokenization.examples import Examples
from afrocorpus.training.architectures import new_config, new_network
from afrocorpus.training.causal import CausalTask
from afrocorpus.training.fitting import fitted
from afrocorpus.training.loop import Trainer
from afrocorpus.training.optimizers import orthogonalised
from afrocorpus.training.parallel import Team
from afrocorpus.training.presets import Preset
from afrocorpus.training.schedule import Schedule
from afrocorpus.training.settings import Tuning
from afrocorpus.training.task import Share

SHAPE = {"layers": 2, "width": 64, "heads": 2, "feed_forward": 64}
PRESET = Preset(name="test", context=100, batch_tokens=256, lr=1e-2, **SHAPE)
NEEDS_GPU = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")


def on(device, precision):
    hardware = Hardware(torch.device(device), getattr(torch, precision), 1)
    marks = [NEEDS_GPU] if device == "cuda" else []
    return pytest.param(hardware, marks=marks, id=f"{device}-{precision}")


EXACT = [on("cpu", "float32"), on("cuda", "float32")]
MIXED = [on(device, half) for device in ("cpu", "cuda") for half in ("bfloat16", "float16")]


def random_examples(seed, count, longest):
    random = np.random.default_rng(seed)
    lengths = random.integers(2, longest, count, np.int32)
    tokens = random.integers(4, 50, lengths.sum(), np.int32)
    given = random.integers(1, lengths, dtype=np.int32)
    return Examples(tokens, lengths, given, np.zeros(count, np.int32))


def packing_model(hardware, preset=PRESET):
    config = new_config(preset, 50)
    config.initializer_range = 0.1  # so that attention matters
    model = new_network(config, seed=0).to(hardware.device)
    start_packing(model, preset.context)
    return model


def task_of(examples, hardware, batch_tokens=256, seed=0):
    model = packing_model(hardware)
    preset = replace(PRESET, batch_tokens=batch_tokens)
    return CausalTask(model, examples, examples, hardware, preset, dev_tokens=10_000, seed=seed)


def losses_one_at_a_time(model, examples):
    """The reference: stock attention on each example alone, with all of its logits."""
    model.set_attn_implementation("eager")
    losses = []
    for tokens, given in zip(
        np.split(examples.tokens, np.cumsum(examples.lengths)[:-1]), examples.given, strict=True
    ):
        ids = torch.tensor(tokens, dtype=torch.long, device=model.device)
        logits = model(ids[None]).logits[0, given - 1 : -1]
        losses.append(torch.nn.functional.cross_entropy(logits, ids[given:], reduction="none"))
    return torch.cat(losses)


def gradient(model, loss):
    return torch.cat([g.ravel() for g in torch.autograd.grad(loss, list(model.parameters()))])


@pytest.mark.parametrize("architecture", ["llama", "gpt2"])
@pytest.mark.parametrize("hardware", EXACT + MIXED)
def test_a_pack_gives_the_losses_and_gradients_of_its_examples_alone(
    hardware, architecture, monkeypatch
):
    # Several chunks of logits.
    monkeypatch.setattr("afrocorpus.evaluation.cross_entropy.LOGITS_AT_ONCE", {"cpu": 1, "cuda": 1})
    model = packing_model(hardware, replace(PRESET, architecture=architecture))
    examples = random_examples(1, 40, 101)
    batch = pack_for(model, cut_windows(examples, 100), hardware)
    assert isinstance(batch.layout, Offsets) == hardware.has_flash_attention
    with hardware.autocast():
        each, total = label_losses(model, batch).detach(), total_loss(model, batch)
    slopes = gradient(model, total)
    alone = losses_one_at_a_time(model, examples)
    right = gradient(model, alone.sum())
    error = 8 * max(torch.finfo(hardware.precision).eps, 1e-6)
    assert len(alone) > 512
    torch.testing.assert_close(each, alone, atol=error, rtol=0)
    assert total.item() == pytest.approx(alone.sum().item(), rel=error / 8)
    assert (slopes - right).norm() < error / 2 * right.norm()


@pytest.mark.parametrize("hardware", EXACT + MIXED)
def test_changing_one_document_leaves_the_others_unchanged(hardware):
    model, examples = packing_model(hardware), random_examples(2, 10, 101)
    with hardware.autocast():
        batch = pack_for(model, cut_windows(examples, 100), hardware)
        before = label_losses(model, batch)
        examples.tokens[: examples.lengths[0]] = 7
        after = label_losses(model, pack_for(model, cut_windows(examples, 100), hardware))
    assert (before != after).tolist() == (batch.example == 0).tolist()


@pytest.mark.parametrize(("seed", "processes", "at_once"), [(0, 1, 999), (1, 3, 50), (2, 7, 10)])
def test_an_epoch_predicts_each_target_token_once_however_it_is_shared(seed, processes, at_once):
    shape = random_examples(seed, 60, 500)
    examples = replace(shape, tokens=np.arange(len(shape.tokens), dtype=np.int32))
    task = task_of(examples, Hardware(torch.device("cpu"), torch.float32, 1), 100, seed)
    shares = [task.steps(0, Share(rank, processes, at_once)) for rank in range(processes)]
    labels = []
    for _ in range(task.steps_per_epoch):
        steps = [next(share) for share in shares]
        batches = [batch for step in steps for batch in step.batches]
        assert len(batches) == processes * steps[0].count
        assert sum(len(batch.labels) for batch in batches) == steps[0].labels > 0
        for batch in batches:
            assert batch.positions.max() < PRESET.context
            assert torch.equal(batch.tokens[batch.labelled] + 1, batch.labels)
            labels += batch.labels.tolist()
    ends = np.cumsum(examples.lengths)
    targets = map(np.arange, ends - examples.lengths + examples.given, ends)
    assert sorted(labels) == np.concatenate(list(targets)).tolist()
    restarted = task.steps(task.steps_per_epoch, Share(0, processes, at_once))
    first, again = (next(iter(next(steps).batches)) for steps in (shares[0], restarted))
    assert torch.equal(first.tokens, again.tokens)


def losses_of_a_run(hardware, folder, **tuning):
    folder.mkdir()
    task, schedule = task_of(random_examples(3, 12, 101), hardware), Schedule(20, 600)
    fit = fitted(task.model, PRESET, schedule, Tuning(**tuning), hardware, 1, 1)
    trainer = Trainer(task, PRESET, schedule, hardware, fit, Team(hardware.device), folder, 0)
    assert trainer.run(600)
    return [row["dev_loss"] for row in trainer.history.measured("dev_loss")]


@pytest.mark.parametrize("hardware", MIXED)
def test_mixed_precision_learns_as_float32_does(hardware, tmp_path):
    mixed = losses_of_a_run(hardware, tmp_path / "mixed")
    exact = losses_of_a_run(replace(hardware, precision=torch.float32), tmp_path / "exact")
    assert mixed[-1] < mixed[0] - 1
    # float16 skips its first steps, while it finds a scale for the loss.
    assert mixed == pytest.approx(exact, abs=0.05 if hardware.precision == torch.bfloat16 else 0.6)


@pytest.mark.parametrize("hardware", EXACT)
def test_accumulating_and_recomputing_change_nothing(hardware, tmp_path):
    frugal = losses_of_a_run(hardware, tmp_path / "a", micro_batch_tokens=60, recompute=True)
    assert frugal == pytest.approx(losses_of_a_run(hardware, tmp_path / "b"), abs=1e-4)


@pytest.mark.parametrize("hardware", [on("cuda", "bfloat16")])
def test_compiling_changes_only_the_rounding(hardware, tmp_path):
    compiled = losses_of_a_run(hardware, tmp_path / "a", compile=True, micro_batch_tokens=128)
    assert compiled == pytest.approx(losses_of_a_run(hardware, tmp_path / "b"), abs=0.05)


@pytest.mark.parametrize("recompute", [False, True])
def test_the_blocks_share_one_compiled_graph_whatever_the_batch(recompute, monkeypatch, tmp_path):
    graphs = []
    counting = partial(torch.compile, backend=lambda graph, _: graphs.append(graph) or graph)
    monkeypatch.setattr(torch, "compile", counting)
    monkeypatch.setattr(Hardware, "has_flash_attention", True)
    monkeypatch.setattr("afrocorpus.evaluation.packing.varlen_attn", lambda q, k, v, *_, **__: v)
    torch.compiler.reset()
    hardware = Hardware(torch.device("cpu"), torch.float32, 1)
    losses_of_a_run(hardware, tmp_path / "a", compile=True, recompute=recompute)
    assert len(graphs) == 1


@pytest.mark.parametrize(("width", "flash"), [(64, True), (40, False), (528, False)])
def test_flash_attention_gets_only_heads_that_it_has_kernels_for(width, flash, monkeypatch):
    monkeypatch.setattr(Hardware, "has_flash_attention", True)
    hardware = Hardware(torch.device("cpu"), torch.bfloat16, 1)
    model = packing_model(hardware, replace(PRESET, width=width, architecture="gpt2"))
    batch = pack_for(model, cut_windows(random_examples(1, 4, 20), 100), hardware)
    assert isinstance(batch.layout, Offsets) == flash


@pytest.mark.parametrize("shape", [(3, 16, 40), (2, 40, 16), (1, 200, 300)])
def test_orthogonalising_keeps_the_singular_vectors_and_levels_the_values(shape):
    matrices = torch.randn(shape, generator=torch.Generator().manual_seed(0))
    left, _, right = torch.linalg.svd(matrices, full_matrices=False)
    values = left.mT @ orthogonalised(matrices) @ right.mT
    diagonal = values.diagonal(dim1=1, dim2=2)
    torch.testing.assert_close(values, diagonal.diag_embed(), atol=1e-4, rtol=0)
    assert diagonal.min() > 0.65 and diagonal.max() < 1.25


def test_the_output_layer_s_gradient_may_exceed_the_range_of_float16():
    hidden, head = torch.full((1000, 8), 300.0), torch.zeros(4, 8, requires_grad=True)
    with torch.autocast("cpu", torch.float16):
        total_nats(hidden, head, torch.zeros(1000, dtype=torch.long)).backward()
    assert head.grad[:, 0].tolist() == pytest.approx([-225_000, 75_000, 75_000, 75_000], rel=1e-3)
