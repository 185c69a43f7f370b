"""Split work into shards of about equal cost.

The encoder reads a window of a protein once for all its changes, so shards are made of whole windows.
"""

import heapq
from collections.abc import Mapping
from typing import NamedTuple

from m2t_tool.model.encoder.windows import LONG

TOKENS_PER_CHANGE = 2


class Window(NamedTuple):
    protein: str
    start: int
    size: int = LONG.size

    def cost(self, changes: int) -> int:
        """About how many tokens the encoder runs."""
        return min(len(self.protein), self.size) + TOKENS_PER_CHANGE * changes


def balanced(changes: Mapping[Window, int], count: int) -> list[list[Window]]:
    """The costliest window first, each to the lightest shard. The order of `changes` does not matter."""
    shards: list[list[Window]] = [[] for _ in range(count)]
    loads = [(0, index) for index in range(count)]
    for cost, window in sorted(((one.cost(n), one) for one, n in changes.items()), reverse=True):
        load, index = loads[0]
        shards[index].append(window)
        heapq.heapreplace(loads, (load + cost, index))
    return [sorted(shard) for shard in shards]
