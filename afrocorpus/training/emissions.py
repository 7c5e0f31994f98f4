"""An estimate of a run's energy and CO2, from its time on each kind of device."""

import re

WATTS_PER_THREAD = 10
WATTS_PER_GPU = {"H100": 700, "H200": 700, "A100": 400, "V100": 300, "L4": 72, "T4": 70}
WATTS_OF_OTHER_GPUS = 300
OVERHEAD = 1.5
KG_PER_KWH = 0.48


def watts(device: str) -> int:
    if threads := re.match(r"(\d+) CPU", device):
        return WATTS_PER_THREAD * int(threads[1])
    known = (power for name, power in WATTS_PER_GPU.items() if re.search(rf"\b{name}\b", device))
    return next(known, WATTS_OF_OTHER_GPUS)


def emissions(device_seconds: dict[str, float]) -> str:
    joules = sum(watts(device) * seconds for device, seconds in device_seconds.items())
    energy = OVERHEAD * joules / 3.6e6
    return (
        f"An estimated {_figure(energy)} kWh and {_figure(energy * KG_PER_KWH)} kg of CO2. Nothing "
        f"was metered: this assumes the watts above throughout, times {OVERHEAD} for the rest of "
        f"the machine and its cooling, and {KG_PER_KWH} kg a kWh, which is about the world's mean. "
        "A grid may be far from that. Preparing the data is not counted."
    )


def _figure(value: float) -> str:
    return f"{float(f'{value:.2g}'):,.10f}".rstrip("0").rstrip(".")
