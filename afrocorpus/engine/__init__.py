"""Runs batch functions on the local cores. Kernels and Arrow release the GIL, so threads do."""

from afrocorpus.engine.threads import map_ordered, prefetched, usable_cores

__all__ = ["map_ordered", "prefetched", "usable_cores"]
