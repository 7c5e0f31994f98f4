"""The training loop. It knows nothing of the task but its model, batches and loss."""

import math
import time
from contextlib import closing, nullcontext
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.distributed.tensor import DTensor

from afrocorpus.errors import AfrocorpusError
from afrocorpus.evaluation.hardware import Hardware
from afrocorpus.progress import bar, notice
from afrocorpus.training import checkpoints
from afrocorpus.training.architectures import trainable
from afrocorpus.training.fitting import Fit
from afrocorpus.training.history import History, Log, Row
from afrocorpus.training.optimizers import Optimizer
from afrocorpus.training.parallel import Objective, Team
from afrocorpus.training.plan import EVALUATIONS
from afrocorpus.training.presets import Preset
from afrocorpus.training.schedule import Schedule
from afrocorpus.training.stopping import STOP_FILE
from afrocorpus.training.task import Share, Step, Task

STEPS_PER_ROW = 10
MOST_STEPS_BETWEEN_EVALUATIONS = 1000
STEPS_TO_DOUBLE_LOSS_SCALE = 500


class Trainer:
    """Trains in `work`, and continues from the checkpoint there if it finds one."""

    def __init__(
        self,
        task: Task,
        preset: Preset,
        schedule: Schedule,
        hardware: Hardware,
        fit: Fit,
        team: Team,
        work: Path,
        seed: int,
        evaluations: int = EVALUATIONS,
    ) -> None:
        self.evaluations = evaluations
        self.task, self.preset, self.schedule, self.hardware = task, preset, schedule, hardware
        self.fit, self.team, self.work, self.seed = fit, team, work, seed
        self.share = Share(team.rank, team.size, fit.micro_batch_tokens)
        self.objective = Objective(task, team, fit.keep_whole)
        # Only now: sharding replaces the weights.
        self.weights: dict[str, Tensor] = trainable(task.model)
        in_blocks = {weight for block in task.blocks for weight in block.parameters()}
        matrices = {
            name
            for name, weight in self.weights.items()
            if preset.optimizer == "muon" and weight.ndim == 2 and weight in in_blocks
        }
        self.optimizer = Optimizer(self.weights, matrices, preset, hardware.precision)
        self.best = {n: weight.detach().to("cpu", copy=True) for n, weight in self.weights.items()}
        self.history, self.lr, self._began = History(), 0.0, time.monotonic()

    def run(self, checkpoint_seconds: float) -> bool:
        """Train, and leave a checkpoint. False if asked to stop before the bound."""
        if checkpoint := checkpoints.latest(self.work):
            checkpoints.load(checkpoint, self._tensors(), alone=not self.team.joined)
            self.history = checkpoints.read_history(checkpoint)
            notice(f"Continuing from step {self.history.step:,}.")
        writing = closing(Log(self.work, self.history)) if self.team.leads else nullcontext()
        with writing as self.log:
            if not self.history.rows:
                self._record(evaluate=True)
            return self._train(checkpoint_seconds)

    def _train(self, checkpoint_seconds: float) -> bool:
        history, steps = self.history, self.task.steps(self.history.step, self.share)
        saved_at, self._began = history.seconds, time.monotonic() - history.seconds
        saving_took, stopping = 0.0, False
        with bar("Training", total=100, unit="%") as shown:
            shown.update(100 * self._progress())
            while (before := self._progress()) < 1 and not stopping:
                stopping = self.step(next(steps))
                after = self._progress()
                evaluate = (
                    int(after * self.evaluations) > int(before * self.evaluations)
                    or history.step % MOST_STEPS_BETWEEN_EVALUATIONS == 0
                )
                if evaluate or history.step == 1 or history.step % STEPS_PER_ROW == 0:
                    shown.update(status=_status(self._record(evaluate)))
                shown.update(100 * (after - before))
                # A large model on a slow disk must not spend its run on saving.
                pause = checkpoint_seconds and max(checkpoint_seconds, 20 * saving_took)
                if after == 1 or stopping or history.seconds - saved_at >= pause:
                    checkpoints.save(self.work, self._tensors(), history, self.team)
                    (saved_at,) = self.team.total(self._clock())
                    saving_took = saved_at - history.seconds
        return self._progress() == 1

    def _progress(self) -> float:
        return self.schedule.progress(self.history.step, self.history.seconds)

    def _clock(self) -> float:
        """Only the leader's counts, so that all processes agree on the sum."""
        return time.monotonic() - self._began if self.team.leads else 0.0

    def step(self, step: Step) -> bool:
        """Learn from one step's batches, and say whether anyone has asked to stop."""
        history, started = self.history, time.perf_counter()
        # Dropout then repeats after a restart, with no generator's state to store.
        entropy = np.random.SeedSequence([self.seed, history.step, self.team.rank])
        torch.manual_seed(int(entropy.generate_state(1)[0]))
        scale = history.loss_scale if self.hardware.precision == torch.float16 else 1.0
        total = torch.zeros((), device=self.hardware.device)
        for number, batch in enumerate(step.batches, 1):
            self.objective.expect(last_of_step=number == step.count)
            with self.hardware.autocast():
                loss = self.objective(batch)
            # The mean is over the step's labels, and FSDP divides by the processes.
            (loss * (scale * self.team.size / step.labels)).backward()
            total += loss.detach()
        self._update(scale)
        asked = (self.work / STOP_FILE).exists()
        summed, seconds, stopping = self.team.total(total.item(), self._clock(), asked)
        took = time.perf_counter() - started
        history.add(loss=self._finite(summed), labels=step.labels, tokens=step.tokens, seconds=took)
        device = str(self.hardware)
        spent = (seconds - history.seconds) * self.team.size
        history.device_seconds[device] = history.device_seconds.get(device, 0) + spent
        history.step, history.seconds = history.step + 1, seconds
        history.labels += step.labels
        history.tokens += step.tokens
        return stopping > 0

    def _update(self, scale: float) -> None:
        """Clip the gradients and apply them. In float16, an overflow skips the step."""
        history = self.history
        slopes = [weight.grad for weight in self.weights.values() if weight.grad is not None]
        length = torch.nn.utils.get_total_norm(slopes, foreach=True)
        norm = (length.full_tensor() if isinstance(length, DTensor) else length).item() / scale
        self.lr = self.preset.lr * self.schedule.lr_factor(history.step, history.seconds)
        if math.isfinite(norm) or scale == 1:
            torch._foreach_mul_(slopes, 1 / (scale * max(self._finite(norm), 1.0)))
            self.optimizer.step(self.lr)
            if (history.step + 1) % STEPS_TO_DOUBLE_LOSS_SCALE == 0:
                history.loss_scale = min(2 * history.loss_scale, 2.0**24)
        else:
            history.loss_scale /= 2
        for weight in self.weights.values():
            weight.grad = None

    def _finite(self, value: float) -> float:
        if not math.isfinite(value):
            kept = checkpoints.latest(self.work)
            raise AfrocorpusError(
                f"The loss or its gradient is {value} after {self.history.step:,} steps. "
                f"Start again with --overwrite and an --lr below {self.preset.lr:g}."
                + (f"\nThe last good checkpoint is {kept}." if kept else "")
            )
        return value

    def _record(self, evaluate: bool) -> Row:
        row = self.history.new_row(self.task.steps_per_epoch, self.lr)
        if evaluate:
            row |= self._dev_measures()
            if self.history.best is row:
                for name, weight in self.weights.items():
                    self.best[name] = weight.detach().to("cpu", copy=True)
            speed = f" ({_status(row)})" if row["step"] else ""
            notice(f"step {row['step']:,}: dev loss {row['dev_loss']:.3f}{speed}")
        if self.log:
            self.log.write(row)
        return row

    @torch.no_grad()
    def _dev_measures(self) -> Row:
        dev = self.task.dev(self.share)
        self.objective.eval()
        # Too little work to be worth compiling a second time.
        eager = torch.compiler.set_stance("force_eager") if self.fit.compile else nullcontext()
        with eager, self.hardware.autocast():
            sums = torch.stack([self.objective(batch).double().view(-1) for batch in dev.batches])
        totals = self.team.total(*sums.sum(0).tolist())
        self.objective.release()
        self.objective.train()
        means = (self._finite(total / dev.labels) for total in totals)
        return dict(zip(self.task.measures, means, strict=True))

    def _tensors(self) -> dict[str, Any]:
        weights = {name: weight.detach() for name, weight in self.weights.items()}
        return {"model": weights, "best": self.best, "optimizer": self.optimizer.state}


def _status(row: Row) -> str:
    return f"train loss {row['train_loss']:.3f}, {row['tokens_per_second']:,} tokens/s"
