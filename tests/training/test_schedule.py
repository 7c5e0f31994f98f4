import pytest

from afrocorpus.training.presets import presets, suitable_preset
from afrocorpus.training.schedule import DEFAULT_BOUND, Bound, Schedule


@pytest.mark.parametrize(
    ("bound", "seconds_per_step"),
    [(Bound(steps=400), 1), (Bound(epochs=2.5), 1), (Bound(minutes=20), 3)],
)
def test_the_learning_rate_rises_holds_and_reaches_zero_at_the_bound(bound, seconds_per_step):
    schedule = Schedule.fitting(bound, steps_per_epoch=160)
    factors = [schedule.lr_factor(step, step * seconds_per_step) for step in (0, 100, 300, 400)]
    assert 0 < factors[0] < 0.05
    assert factors[1:] == [1, 0.5, 0]


@pytest.mark.parametrize(
    ("text_bytes", "bound", "gpu", "name"),
    [
        (30e3, DEFAULT_BOUND, True, "tiny"),
        (1e9, Bound(minutes=5), False, "tiny"),
        (1e9, Bound(epochs=1), False, "small"),
        (80e6, DEFAULT_BOUND, True, "medium"),
        (8e9, Bound(epochs=1), True, "base"),
        (8e9, Bound(steps=100), True, "tiny"),
    ],
)
def test_the_size_suits_the_data_the_hardware_and_the_bound(text_bytes, bound, gpu, name):
    assert suitable_preset("lm", text_bytes, bound, gpus=gpu, threads=4).name == name


def test_each_preset_has_room_in_a_batch_for_its_longest_window():
    assert all(preset.batch_tokens >= preset.context for preset in presets().values())
