"""A genome of any size, from copies of the real sequence and genes of chr20 and X:1-70 Mb."""

import re

import numpy as np
import pysam
from xopen import xopen

PARTS = {"20": 63_025_520, "X": 69_999_900}
LINE_BASES = 60


def contig_name(tile):
    return f"tile{tile + 1}"


class Tile:
    """The parts end to end. Each copy is a contig with IDs of its own; gene symbols repeat."""

    def __init__(self, folder):
        self.folder = folder
        with pysam.FastaFile(str(folder / "ref.fa.gz")) as genome:
            parts = [genome.fetch(name, 0, length).upper() for name, length in PARTS.items()]
        self.bases = "".join(parts)[: sum(PARTS.values()) // LINE_BASES * LINE_BASES]
        self.codes = np.frombuffer(self.bases.encode(), np.uint8)
        self.is_coding = np.zeros(len(self.bases), bool)
        for cells in self._rows("gtf"):
            if cells[2] == "CDS":
                self.is_coding[int(cells[3]) - 1 : int(cells[4])] = True

    def fasta(self, path, tiles):
        lines = np.pad(self.codes.reshape(-1, LINE_BASES), ((0, 0), (0, 1)), constant_values=10)
        with path.open("wb") as fasta:
            for tile in range(tiles):
                fasta.write(f">{contig_name(tile)}\n".encode())
                fasta.write(lines.data)

    def fasta_index(self, path, tiles):
        length, offset = len(self.bases), 0
        with path.open("w") as index:
            for name in map(contig_name, range(tiles)):
                offset += len(name) + 2
                print(name, length, offset, LINE_BASES, LINE_BASES + 1, sep="\t", file=index)
                offset += length + length // LINE_BASES

    def genes(self, path, kind, tiles):
        rows = ["\t".join(cells[1:]) for cells in self._rows(kind)]
        with path.open("w") as genes:
            for tile in range(tiles):
                text = "".join(f"{contig_name(tile)}\t{row}" for row in rows)
                for prefix in ("ENSG", "ENST", "ENSP"):
                    text = text.replace(f"{prefix}000", f"{prefix}{tile:03d}")
                # Some genes have their symbol for an ID.
                genes.write(re.sub(r'(gene:|gene_id[= ]"?+)(?!ENSG)', rf"\g<1>T{tile}_", text))

    def _rows(self, kind):
        offsets = {"20": 0, "X": PARTS["20"]}
        with xopen(self.folder / f"ensembl.{kind}.gz") as lines:
            for cells in (line.split("\t") for line in lines):
                if cells[0] in offsets:
                    cells[3:5] = (str(int(at) + offsets[cells[0]]) for at in cells[3:5])
                    yield cells
