"""Runs batch functions on the local cores. Kernels and Arrow release the GIL, so threads do."""

from afrocorpus.engine.passes import Resolve
from afrocorpus.engine.threads import Mapped, map_ordered, prefetched, usable_cores

__all__ = ["Mapped", "Resolve", "map_ordered", "prefetched", "usable_cores"]
