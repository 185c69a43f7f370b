"""Run the encoder over protein pairs and cut its output down to `Features`."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, zip_longest
from math import copysign, log1p

import numpy as np
import torch
import torch.nn.functional as F
from numpy.typing import ArrayLike
from torch import Tensor

from m2t_tool.model.encoder.features import (
    EDIT_COLUMNS,
    FLANK,
    GAP,
    OVERVIEW_SEGMENTS,
    PADDING,
    Features,
)
from m2t_tool.model.encoder.packing import Patch, PatchedWindow
from m2t_tool.model.encoder.protocol import ProteinEncoder
from m2t_tool.model.encoder.windows import LONG, Tiling, tiling_of
from m2t_tool.reference.profile import AMINO_ACIDS
from m2t_tool.variants.pair import TRUNCATING, Kind, ProteinPair

NEIGHBOURHOODS = (0, 2, 7, 25, LONG.size)
# Nearer residues are neighbours in the chain, and so say nothing of the fold.
CONTACT_SEPARATION = 6
PAIRS_PER_JOB = 4096
KINDS = list(Kind)


@dataclass(frozen=True, slots=True)
class WindowJob:
    """The pairs whose edits are read in one window of one protein."""

    protein: str
    offset: int
    pairs: list[ProteinPair]
    size: int = LONG.size

    @property
    def residues(self) -> str:
        return self.protein[self.offset : self.offset + self.size]

    @property
    def cost(self) -> int:
        """About how many tokens the encoder runs."""
        return len(self.residues) + 2 * len(self.pairs)


def window_jobs(pairs: Iterable[ProteinPair], missense: Tiling = LONG) -> list[WindowJob]:
    by_window = defaultdict(list)
    for pair in dict.fromkeys(pairs):
        protein, tiling = pair.wild_type, tiling_of(pair, missense)
        by_window[protein, tiling.start(len(protein), pair.start), tiling.size].append(pair)
    return [
        WindowJob(protein, offset, members[first : first + PAIRS_PER_JOB], size)
        for (protein, offset, size), members in by_window.items()
        for first in range(0, len(members), PAIRS_PER_JOB)
    ]


def batches(jobs: Iterable[WindowJob], tokens: int) -> Iterator[list[WindowJob]]:
    batch: list[WindowJob] = []
    for job in jobs:
        if batch and job.cost + sum(member.cost for member in batch) > tokens:
            yield batch
            batch = []
        batch.append(job)
    if batch:
        yield batch


def extract(encoder: ProteinEncoder, jobs: Sequence[WindowJob]) -> Features:
    """The features of the jobs' pairs, in order, from one packed pass of the encoder."""
    return Extraction(encoder, jobs).features()


class Extraction:
    """Making one starts the encoder and lists rows meanwhile; only `features` waits for a GPU."""

    def __init__(self, encoder: ProteinEncoder, jobs: Sequence[WindowJob]) -> None:
        edits = [[_Edit.place(encoder, job, pair) for pair in job.pairs] for job in jobs]
        self._encoded = encoded = encoder(
            [
                PatchedWindow(
                    encoder.vocabulary.window_tokens(job.residues),
                    [patch for edit in placed for patch in (edit.probe, edit.patch) if patch],
                )
                for job, placed in zip(jobs, edits, strict=True)
            ]
        )
        self._counts = list(map(len, edits))
        self._edits = [edit for placed in edits for edit in placed]
        self._residues = np.zeros(len(encoded.last), np.int64)
        self._places, self._columns, self._old, self._new = [], [], [], []
        for index, (job, placed) in enumerate(zip(jobs, edits, strict=True)):
            first, patch_rows = encoded.pack.windows[index].start, encoded.pack.patch_rows[index]
            window = _Window(first, len(job.residues), patch_rows)
            self._residues[first + 1 : first + 1 + window.length] = _codes(job.residues)
            for edit in placed:
                probe = patch_rows[edit.probe].start
                self._places.append((index, first, window.length, edit.probe.start, probe))
                self._columns.append(window.columns(edit))
                self._old.append(window.old_rows(edit))
                self._new.append(window.new_rows(edit))

    def features(self) -> Features:
        encoded, edits = self._encoded, self._edits
        last, log_probs = encoded.last, encoded.log_probs
        window, first, length, site, probe = self._tensor(self._places).unbind(1)
        old, new = self._bags(self._old), self._bags(self._new)
        one_hot = torch.eye(len(AMINO_ACIDS) + 1, device=last.device)[:, 1:].contiguous()
        own = (log_probs * one_hot[self._tensor(self._residues)]).sum(-1, keepdim=True)
        constraint = torch.cat([_entropy(log_probs), own], dim=-1)

        positions = torch.arange(encoded.pack.longest, device=last.device)
        is_residue = (positions > 0) & (positions <= length[:, None])
        is_far = (positions - site[:, None]).abs() >= CONTACT_SEPARATION
        contacts = encoded.contacts[probe] * (is_residue & is_far)
        contact_mass = contacts.sum(-1, keepdim=True)
        contacts /= contact_mass.clamp_min(1e-6)

        views = [_means(encoded.inner, old), _means(last, old), _means(last, new), last[probe]]
        views.append(self._weighted(contacts, last))
        overviews = [
            F.adaptive_avg_pool1d(last[rows][1:-1].T[None], OVERVIEW_SEGMENTS)[0].T
            for rows in encoded.pack.windows
        ]
        parts = (last, torch.cat(overviews), torch.stack(views, dim=1).flatten(0, 1))
        states = torch.cat([part.half() for part in parts])
        all_rows = torch.arange(len(states), device=last.device)
        _, overview_rows, site_rows = all_rows.split(list(map(len, parts)))

        expected = [_means(log_probs, old), log_probs[probe], _means(log_probs, new)]
        removed = _means(one_hot, self._bags([_codes(edit.pair.wt) for edit in edits]))
        added = _means(one_hot, self._bags([_codes(edit.new) for edit in edits]))
        totals = constraint.T.double().cumsum(1).T
        surroundings = []
        for reach in NEIGHBOURHOODS:
            before, end = (
                first + (site - reach - 1).clamp_min(0),
                first + length.minimum(site + reach),
            )
            surroundings.append(((totals[end] - totals[before]) / (end - before)[:, None]).float())
        scalars = [
            *(((added - removed) * belief).sum(-1, keepdim=True) for belief in expected),
            *(
                (side * belief).sum(-1, keepdim=True)
                for side in (added, removed)
                for belief in expected
            ),
            *map(_entropy, expected),
            *expected,
            removed,
            added,
            *surroundings,
            self._weighted(contacts, constraint),
            contact_mass.log1p(),
            self._tensor([_sizes(edit) for edit in edits]).float(),
        ]
        columns = self._tensor(self._columns)
        return Features(
            states=states,
            wild_type=columns[..., 0],
            mutant=columns[..., 1],
            overview=overview_rows.view(-1, OVERVIEW_SEGMENTS)[window],
            site=site_rows.view(len(edits), -1),
            scalars=torch.cat(scalars, dim=-1),
            kind=self._tensor([KINDS.index(edit.pair.kind) for edit in edits]),
            extent=self._tensor([edit_extent(edit.pair) for edit in edits]).float(),
        ).select(all_rows[: len(edits)])

    def _weighted(self, weights: Tensor, table: Tensor) -> Tensor:
        """For each edit, the rows of its window in `table`, summed by its `weights`."""
        by_window = zip(weights.split(self._counts), self._encoded.pack.windows, strict=True)
        return torch.cat(
            [own[:, : rows.stop - rows.start] @ table[rows] for own, rows in by_window]
        )

    def _bags(self, bags: list[list[int]]) -> tuple[Tensor, Tensor]:
        rows = np.fromiter(chain.from_iterable(bags), np.int64)
        return self._tensor(rows), self._tensor([0, *accumulate(map(len, bags[:-1]))])

    def _tensor(self, values: ArrayLike) -> Tensor:
        return torch.as_tensor(np.asarray(values), device=self._encoded.last.device)


@dataclass(frozen=True, slots=True)
class _Edit:
    """A pair in its window's token positions.

    `probe` masks the first edited residue, to ask what the encoder expects there. `patch` holds the
    new residues; a truncation has none, since its tail is never scored.
    """

    pair: ProteinPair
    start: int
    end: int
    new: str
    probe: Patch
    patch: Patch | None

    @staticmethod
    def place(encoder: ProteinEncoder, job: WindowJob, pair: ProteinPair) -> _Edit:
        length = len(job.residues)
        start = pair.start - job.offset + 1
        end = min(start + len(pair.wt), length + 1)
        site = min(start, length)
        probe = Patch(site, site + 1, (encoder.vocabulary.ids["<mask>"],))
        if pair.kind in TRUNCATING:
            return _Edit(pair, start, length + 1, "", probe, None)
        flank = 0 if len(pair.wt) == len(pair.mt) else FLANK
        before = job.residues[max(0, start - 1 - flank) : start - 1]
        after = job.residues[end - 1 : end - 1 + flank]
        tokens = tuple(encoder.vocabulary.tokenize(before + pair.mt + after))
        patch = Patch(start - len(before), end + len(after), tokens) if tokens else None
        return _Edit(pair, start, end, pair.mt, probe, patch)


@dataclass(frozen=True, slots=True)
class _Window:
    """Finds the rows of one window's residues in a pack."""

    first: int
    length: int
    patch_rows: dict[Patch, slice]

    def _wild_row(self, position: int) -> int:
        return self.first + position if 1 <= position <= self.length else PADDING

    def _mutant_row(self, edit: _Edit, position: int) -> int:
        """The row of a position in the mutant: the patch's where it covers it, else the wild type's."""
        if edit.patch is None:
            return self._wild_row(position) if position < edit.start else PADDING
        inside = position - edit.patch.start
        if 0 <= inside < len(edit.patch.tokens):
            return int(self.patch_rows[edit.patch].start) + inside
        return self._wild_row(position if inside < 0 else position - edit.patch.shift)

    def old_rows(self, edit: _Edit) -> list[int]:
        """The replaced residues, or the two between which new ones go."""
        span = range(edit.start, edit.end) or (edit.start - 1, edit.start)
        return [row for position in span if (row := self._wild_row(position)) != PADDING]

    def new_rows(self, edit: _Edit) -> list[int]:
        """The new residues, or the two that a deletion joins."""
        span = range(edit.start, edit.start + len(edit.new)) or (edit.start - 1, edit.start)
        rows = [row for position in span if (row := self._mutant_row(edit, position)) != PADDING]
        return rows or self.old_rows(edit)

    def columns(self, edit: _Edit) -> list[tuple[int, int]]:
        """The alignment around the edit, as (wild-type row, mutant row); a long edit is sampled."""
        new_end = edit.start + len(edit.new)
        before = [
            (self._wild_row(position), self._mutant_row(edit, position))
            for position in range(edit.start - FLANK, edit.start)
        ]
        changed = list(
            zip_longest(
                (self._wild_row(position) for position in range(edit.start, edit.end)),
                (self._mutant_row(edit, position) for position in range(edit.start, new_end)),
                fillvalue=GAP,
            )
        )
        if len(changed) > EDIT_COLUMNS:
            last = len(changed) - 1
            changed = [changed[last * step // (EDIT_COLUMNS - 1)] for step in range(EDIT_COLUMNS)]
        changed += [(PADDING, PADDING)] * (EDIT_COLUMNS - len(changed))
        after = [
            (self._wild_row(edit.end + step), self._mutant_row(edit, new_end + step))
            for step in range(FLANK)
        ]
        return before + changed + after


def _codes(residues: str) -> list[int]:
    """0 stands for anything but the twenty amino acids."""
    return [AMINO_ACIDS.find(residue) + 1 for residue in residues]


def _means(table: Tensor, bags: tuple[Tensor, Tensor]) -> Tensor:
    """An empty bag gives zeros."""
    return F.embedding_bag(bags[0], table, bags[1], mode="mean")


def _entropy(log_probs: Tensor) -> Tensor:
    return -(log_probs.exp() * log_probs).sum(-1, keepdim=True)


def _sizes(edit: _Edit) -> list[float]:
    pair = edit.pair
    lengths = (len(pair.wt), len(edit.new), pair.start, len(pair.wild_type) - pair.end)
    return [log1p(length) for length in (*lengths, len(pair.wild_type))]


def edit_extent(pair: ProteinPair) -> list[float]:
    lost_tail = pair.start - len(pair.wild_type)
    change = lost_tail if pair.kind in TRUNCATING else len(pair.mt) - len(pair.wt)
    return [1 - pair.share_lost, copysign(log1p(abs(change)), change)]
