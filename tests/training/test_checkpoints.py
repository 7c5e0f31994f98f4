import pytest

torch = pytest.importorskip("torch")


def test_a_checkpoint_of_a_torch_that_says_more_about_tensors_opens(tmp_path, monkeypatch):
    from torch.distributed.checkpoint.metadata import TensorProperties

    from afrocorpus.training import checkpoints
    from afrocorpus.training.history import History
    from afrocorpus.training.parallel import Team

    known, weight = TensorProperties.__getstate__, torch.arange(6.0).view(2, 3)
    with monkeypatch.context() as later:
        later.setattr(TensorProperties, "__getstate__", lambda self: (*known(self), "more"))
        checkpoints.save(tmp_path, {"model": {"w": weight}}, History(), Team(torch.device("cpu")))
    found = torch.zeros(2, 3)
    checkpoints.load(checkpoints.latest(tmp_path), {"model": {"w": found}}, alone=True)
    assert torch.equal(found, weight)
