"""Runs batch functions on threads, since kernels and Arrow release the GIL, or on Ray."""

from afrocorpus.engine.mapping import Mapped
from afrocorpus.engine.passes import Resolve
from afrocorpus.engine.threads import Engine, Threads, map_ordered, prefetched, usable_cores

__all__ = ["Engine", "Mapped", "Resolve", "Threads", "map_ordered", "prefetched", "usable_cores"]
