"""The device at hand, and the precision that is fastest on it."""

from dataclasses import dataclass

import torch

# Before we change it. It heeds OMP_NUM_THREADS, and counts physical cores.
_DEFAULT_THREADS = torch.get_num_threads()


@dataclass(frozen=True)
class Hardware:
    device: torch.device
    precision: torch.dtype
    threads: int

    def autocast(self) -> torch.autocast:
        """Weights stay in float32, and matrix products use the hardware's precision."""
        mixed = self.precision != torch.float32
        return torch.autocast(self.device.type, self.precision if mixed else None, enabled=mixed)

    def __str__(self) -> str:
        precision = str(self.precision).removeprefix("torch.")
        if self.device.type == "cuda":
            return f"{torch.cuda.get_device_name(self.device)} in {precision}"
        return f"{self.threads} CPU thread{'s' * (self.threads > 1)} in {precision}"


def detect_hardware(workers: int) -> Hardware:
    """A GPU if there is one, and at most `workers` threads."""
    threads = min(workers, _DEFAULT_THREADS)
    torch.set_num_threads(threads)
    if torch.cuda.is_available():
        has_bfloat16 = torch.cuda.is_bf16_supported(including_emulation=False)
        precision = torch.bfloat16 if has_bfloat16 else torch.float16
        return Hardware(torch.device("cuda"), precision, threads)
    # Without instructions for it, bfloat16 is slower than float32.
    has_bfloat16 = torch.cpu.get_capabilities().get("avx512_bf16", False)
    precision = torch.bfloat16 if has_bfloat16 else torch.float32
    return Hardware(torch.device("cpu"), precision, threads)
