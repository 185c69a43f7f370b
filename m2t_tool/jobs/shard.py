"""The job of `shard`: split the distinct changes of many samples into tables of about equal cost.

1. Read the distinct changes in the tables of `m2t pairs`.
2. Given a model, keep those for which `annotate` would have to run its network.
3. Group them by the encoder's window, and share the windows out among the shards.
4. Write a table for each shard.
"""

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path

from m2t_tool.errors import M2TError
from m2t_tool.files import PASS_THROUGH, Staging
from m2t_tool.inference.predictor import Predictor
from m2t_tool.inference.shards import Window, balanced
from m2t_tool.jobs.score import ALLELE_COLUMNS, known_of_rows
from m2t_tool.model.encoder.windows import LONG, Tiling
from m2t_tool.progress import progress
from m2t_tool.reference.folder import Reference
from m2t_tool.tables import Table, plain_titles, read_table, write_table
from m2t_tool.typed.lookup import ProteinLookup
from m2t_tool.typed.rows import PAIRS_LAYOUT, row_findings
from m2t_tool.variants.pair import Kind
from m2t_tool.vcf.pair_table import INPUT_COLUMNS

REQUIRED = ("gene", "hgvs_p", *PAIRS_LAYOUT, "flags")
# All that a prediction depends on, and nothing that names a sample.
COLUMNS = (*REQUIRED, *ALLELE_COLUMNS, "read_with", *INPUT_COLUMNS)
# Bounds the proteins' sources that are held at once.
CHANGES_PER_STEP = 50_000

Change = tuple[str, ...]

log = logging.getLogger(__name__)


def shard(
    tables: Sequence[Path],
    reference: Reference,
    outputs: Sequence[Path],
    predictor: Predictor | None,
    explain: str,
) -> None:
    changes = _distinct(tables)
    kept = [*_uncached(changes, reference, predictor, explain)] if predictor else changes
    rows = _by_window(kept, reference, predictor.network.tiling if predictor else LONG)
    shards = balanced({window: len(members) for window, members in rows.items()}, len(outputs))
    with Staging() as staging:
        for output, windows in zip(outputs, shards, strict=True):
            members = (_cells(row) for window in windows for row in rows[window])
            write_table(staging.path_for(output), plain_titles(COLUMNS), members)
        staging.publish()
    log.info(
        "%d distinct changes from %d tables; %d of them, in %d windows, are in %d shards",
        len(changes),
        len(tables),
        len(kept),
        len(rows),
        sum(map(bool, shards)),
    )


def _distinct(tables: Sequence[Path]) -> list[Change]:
    changes: set[Change] = set()
    with progress("Reading changes", "tables", len(tables)) as bar:
        for path in tables:
            table = read_table(path, REQUIRED, errors=PASS_THROUGH)
            for number, row in zip(table.line_numbers, table.rows, strict=True):
                if row["kind"] and not row["protein_pos"].isdecimal():
                    raise M2TError(f"{path}, line {number}: not a row of 'm2t pairs'")
                if row["kind"]:
                    changes.add(tuple([row.get(column, "") for column in COLUMNS]))
            bar.update()
    return sorted(changes)


def _uncached(
    changes: list[Change], reference: Reference, predictor: Predictor, explain: str
) -> Iterator[Change]:
    lookup = ProteinLookup(None, reference)
    for first in range(0, len(changes) if predictor.saved.network else 0, CHANGES_PER_STEP):
        own = changes[first : first + CHANGES_PER_STEP]
        table = Table(plain_titles(COLUMNS), [*map(_cells, own)], [])
        findings = row_findings(table, lookup)
        known = known_of_rows(table, findings, reference)
        yield from (own[index] for index in predictor.uncached(findings, known, explain))


def _by_window(
    changes: Iterable[Change], reference: Reference, missense: Tiling
) -> dict[Window, list[Change]]:
    protein_of = cache(ProteinLookup(None, reference).protein)
    windows = defaultdict(list)
    for change in changes:
        row = _cells(change)
        protein = protein_of(row["transcript"]).sequence
        tiling = missense if row["kind"] == Kind.MISSENSE else LONG
        start = tiling.start(len(protein), int(row["protein_pos"]) - 1)
        windows[Window(protein, start, tiling.size)].append(change)
    return windows


def _cells(change: Change) -> dict[str, str]:
    return dict(zip(COLUMNS, change, strict=True))
