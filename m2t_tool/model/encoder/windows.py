"""Which stretch of a long protein the encoder reads for a given site."""

from math import ceil
from typing import NamedTuple

from m2t_tool.variants.pair import Kind, ProteinPair


class Tiling(NamedTuple):
    """Windows of `size` residues, which overlap by at least `overlap`.

    They depend on the protein's length alone, so no variant changes another's window.
    """

    size: int
    overlap: int

    def starts(self, length: int) -> list[int]:
        spare = max(0, length - self.size)
        steps = ceil(spare / (self.size - self.overlap))
        return [0, *(spare * step // steps for step in range(1, steps + 1))]

    def start(self, length: int, site: int) -> int:
        """The 0-based start of the window whose middle is nearest to `site`."""
        if length <= self.size:
            return 0
        return min(self.starts(length), key=lambda start: abs(start + self.size // 2 - site))


# ESM-2 was trained on up to 1,024 tokens, two of which mark the ends.
LONG = Tiling(1022, 256)
# Enough for a missense change, where the trees bring the long range: see docs/model.md.
SHORT = Tiling(254, 128)


def tiling_of(pair: ProteinPair, missense: Tiling) -> Tiling:
    """An indel may not fit a short window, and a stand-in must cover a long one."""
    return missense if pair.kind is Kind.MISSENSE and pair.wt != pair.mt else LONG


def stand_in(protein: str, start: int) -> ProteinPair:
    """An edit that changes nothing, for reading a window for its own sake."""
    middle = start + min(len(protein), LONG.size) // 2
    return ProteinPair(protein, middle + 1, protein[middle], protein[middle], Kind.MISSENSE)


def stand_ins(protein: str) -> list[ProteinPair]:
    return [stand_in(protein, start) for start in LONG.starts(len(protein))]
