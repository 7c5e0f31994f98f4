# ruff: noqa: E402
import numpy as np
import pytest

torch = pytest.importorskip("torch")

from afrocorpus.evaluation.hardware import Hardware, detect_hardware
from afrocorpus.evaluation.likelihood import label_losses
from afrocorpus.evaluation.packing import pack
from afrocorpus.evaluation.windows import cut_windows
from afrocorpus.tokenization.examples import Examples
from afrocorpus.training.causal import CausalTask, new_model
from afrocorpus.training.loop import Trainer
from afrocorpus.training.presets import Preset
from afrocorpus.training.schedule import Schedule

PRESET = Preset("test", 2, 32, 2, 64, context=40, vocabulary=50, batch_tokens=64, lr=1e-3)
CPU = torch.device("cpu")


def random_examples(seed, count, longest):
    random = np.random.default_rng(seed)
    lengths = random.integers(2, longest, count, np.int32)
    tokens = random.integers(4, 50, lengths.sum(), np.int32)
    return Examples(tokens, lengths, random.integers(1, lengths, dtype=np.int32))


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


def gradients(model, losses):
    return torch.autograd.grad(losses.mean(), list(model.parameters()))


@pytest.mark.parametrize("logits_at_once", [1 << 20, 50 * 7])
def test_a_pack_gives_the_losses_and_gradients_of_its_examples_alone(logits_at_once):
    model, examples = new_model(PRESET, 50, seed=0), random_examples(1, 25, 41)
    packed = label_losses(model, pack(cut_windows(examples, 40), CPU), logits_at_once)
    packed_gradients = gradients(model, packed)
    alone = losses_one_at_a_time(model, examples)
    torch.testing.assert_close(packed, alone)
    torch.testing.assert_close(packed_gradients, gradients(model, alone))


def test_changing_one_document_leaves_the_others_unchanged():
    model, examples = new_model(PRESET, 50, seed=0), random_examples(2, 10, 41)
    batch = pack(cut_windows(examples, 40), CPU)
    before = label_losses(model, batch)
    examples.tokens[: examples.lengths[0]] = 7
    after = label_losses(model, pack(cut_windows(examples, 40), CPU))
    assert (before != after).tolist() == (batch.example == 0).tolist()


@pytest.mark.parametrize("seed", range(5))
def test_an_epoch_predicts_each_target_token_once_from_the_token_before_it(seed):
    shape = random_examples(seed, 60, 200)
    examples = Examples(np.arange(len(shape.tokens), dtype=np.int32), shape.lengths, shape.given)
    task = CausalTask(new_model(PRESET, 50, 0), examples, examples, batch_tokens=40, seed=seed)
    batches = task.batches(0)
    epoch = [next(batches) for _ in range(task.steps_per_epoch)]
    ends = np.cumsum(examples.lengths)
    targets = map(np.arange, ends - examples.lengths + examples.given, ends)
    labels = torch.cat([batch.labels for batch in epoch])
    assert sorted(labels.tolist()) == np.concatenate(list(targets)).tolist()
    for batch in epoch:
        assert len(batch.labels) and batch.positions.max() < PRESET.context
        assert torch.equal(batch.tokens[batch.labelled] + 1, batch.labels)
    assert torch.equal(next(batches).tokens, next(task.batches(task.steps_per_epoch)).tokens)


NEEDS_GPU = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")


@pytest.mark.parametrize(
    "precision", [torch.bfloat16, torch.float16, pytest.param("CUDA's", marks=NEEDS_GPU)], ids=str
)
def test_mixed_precision_learns_and_matches_the_reference(precision, tmp_path):
    hardware = detect_hardware(1) if precision == "CUDA's" else Hardware(CPU, precision, 1)
    examples = random_examples(3, 12, 41)
    task = CausalTask(new_model(PRESET, 50, 0), examples, examples, batch_tokens=256, seed=0)
    history = Trainer(task, Schedule(20, 600), 1e-2, hardware, tmp_path).run(600)
    assert history.best["dev_loss"] < history.rows[0]["dev_loss"] - 0.2
    with hardware.autocast():
        packed = task.losses(pack(task.dev, hardware.device))
    alone = losses_one_at_a_time(task.model, examples)
    torch.testing.assert_close(packed, alone, atol=0.1, rtol=0)
