"""List every missense change that one base can make in some transcripts, for `precompute`.

Each SNV goes through the consequence engine just as a VCF's does, so the cache's keys agree
whatever they depend on.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial

from m2t_tool.inference.shards import Window, balanced
from m2t_tool.model.encoder.windows import LONG
from m2t_tool.reference.folder import Reference
from m2t_tool.reference.genetic_code import translate
from m2t_tool.variants.allele import Edit
from m2t_tool.variants.describe import describe
from m2t_tool.variants.finding import Finding
from m2t_tool.variants.pair import STOP, Kind

# In the standard code, one base turns a codon into about six other residues.
CHANGES_PER_CODON = 6
# Fills a GPU's batch, and bounds the findings held at once.
CHANGES_PER_STEP = 20_000


def missense_steps(
    reference: Reference, numbers: Iterable[int], shard: int, shards: int
) -> tuple[int, Iterator[tuple[int, list[Finding]]]]:
    """The shard's count of codons, and its findings in steps of whole windows, each with its count."""
    stretches: dict[Window, list[tuple[int, range]]] = defaultdict(list)
    for number in sorted(numbers):
        if not (transcript := reference.transcript(number)).problem:
            for window, codons in _windows(transcript.protein):
                stretches[window].append((number, codons))
    # Transcripts of one protein share most of their changes.
    changes = {window: CHANGES_PER_CODON * len(own[0][1]) for window, own in stretches.items()}
    mine = [stretches[window] for window in balanced(changes, shards)[shard - 1]]
    return sum(len(codons) for own in mine for _, codons in own), _steps(reference, mine)


def _windows(protein: str) -> Iterator[tuple[Window, range]]:
    """Each window, with the residues that are read in it."""
    residues, start_of = range(len(protein)), partial(LONG.start, len(protein))
    first = 0
    while first < len(protein):
        end = bisect_right(residues, start_of(first), key=start_of)
        yield Window(protein, start_of(first)), residues[first:end]
        first = end


def _steps(
    reference: Reference, windows: list[list[tuple[int, range]]]
) -> Iterator[tuple[int, list[Finding]]]:
    done, findings = 0, []
    for stretches in windows:
        for number, codons in stretches:
            findings += _missense(reference, number, codons)
            done += len(codons)
        if len(findings) >= CHANGES_PER_STEP or stretches is windows[-1]:
            yield done, findings
            done, findings = 0, []


def _missense(reference: Reference, number: int, codons: range) -> list[Finding]:
    findings = (describe(reference, number, edit) for edit in _snvs(reference, number, codons))
    distinct = {
        (finding.pair, finding.flags): finding
        for finding in findings
        if finding.pair and finding.pair.kind is Kind.MISSENSE
    }
    return list(distinct.values())


def _snvs(reference: Reference, number: int, codons: range) -> Iterator[Edit]:
    """Those that are plainly silent or make a stop are spared the engine."""
    transcript, mrna = reference.transcript(number), reference.mrna(number)
    for index in codons:
        first = transcript.cds_start + 3 * index
        codon = mrna[first : first + 3]
        for at, old in enumerate(codon):
            position = transcript.from_mrna(first + at)
            for base in "ACGT".replace(old, ""):
                residue = translate(codon[:at] + base + codon[at + 1 :], transcript.contig)
                if residue not in (transcript.protein[index], STOP):
                    yield Edit(position, position + 1, base)
