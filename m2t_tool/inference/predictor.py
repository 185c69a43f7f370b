"""Findings in, predictions out.

1. The feature model scores every in-frame change, and rules class the others.
2. The network reads the changes that `needs_encoder` picks, a round at a time.
3. What is known bounds each class.
4. In the same round, the language model drafts a mechanism for those that are to have one.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import isfinite

from m2t_tool.errors import NotANumber
from m2t_tool.inference.cache import Cache
from m2t_tool.inference.drafts import Drafter, is_wanted
from m2t_tool.inference.network import CachedNetwork, Outputs
from m2t_tool.inference.prediction import (
    ENCODER,
    GENE_CONTEXT,
    SEQUENCE,
    Prediction,
    classify,
    classify_loss,
)
from m2t_tool.inference.scored_edit import ScoredEdit
from m2t_tool.inference.strength import strength
from m2t_tool.model.encoder.windows import LONG, SHORT
from m2t_tool.model.feature_model import FeatureModel
from m2t_tool.model.saved import EXPLAINER, SavedModel
from m2t_tool.model.scorer.calibration import VariantClass
from m2t_tool.model.scorer.combination import Logits
from m2t_tool.progress import progress
from m2t_tool.reference.folder import Reference
from m2t_tool.reference.protein_sources import ProteinSources, Source
from m2t_tool.status import Status
from m2t_tool.variants.finding import Finding
from m2t_tool.variants.known import NOTHING_KNOWN, Known
from m2t_tool.variants.loss import may_be_null
from m2t_tool.variants.pair import INFRAME, TRUNCATING, ProteinPair
from m2t_tool.variants.sites import single_sites

# The longest labelled change has 66 residues. Within this limit, an edit always fits its window.
LONGEST_CHANGE = 100
# Bounds the features that are held between scoring and explaining.
SITES_PER_ROUND = 2048


@dataclass(frozen=True, slots=True)
class InFrame:
    """A change to be scored, with the trees' logits for each of its sites."""

    finding: Finding
    known: Known
    sites: dict[ProteinPair, Logits]
    sources: ProteinSources
    needs_encoder: bool


class Predictor:
    """If `is_thorough`, the encoder reads every in-frame change, each in a long window."""

    def __init__(
        self,
        saved: SavedModel,
        cache: Cache,
        device: str,
        precision: str,
        threads: int | None,
        reference: Reference | None = None,
        is_thorough: bool = False,
    ) -> None:
        self.saved, self._cache, self.is_thorough = saved, cache, is_thorough
        self._reference = reference
        self.fingerprint = saved.fingerprint(*(name for name in saved.parts() if name != EXPLAINER))
        self.feature_model = FeatureModel(saved, reference, threads)
        self._is_cascade = bool(saved.calibration.without_encoder) and not is_thorough
        tiling = SHORT if self._is_cascade else LONG
        self.network = CachedNetwork(saved, cache, device, precision, threads, tiling)

    @property
    def precisions(self) -> set[str]:
        """Those of the scores that were given out."""
        return self._cache.precisions

    def predict(
        self, findings: Sequence[Finding], explain: str = "none", known: Sequence[Known] = ()
    ) -> list[Prediction]:
        """`explain` says which get a draft: see `is_wanted`. `known` is for each finding, or empty."""
        is_explained = explain != "none"
        if not self.saved.network:
            explain = "none"
        writes = explain in ("flagged", "all")
        drafter = Drafter(self.saved, self.network, self._reference) if writes else None
        known = known or [NOTHING_KNOWN] * len(findings)
        sources = self.feature_model.sources(one.pair.wild_type for one in findings if one.pair)
        changes = self._in_frame(findings, known, sources, is_explained)
        predictions = {
            index: self._not_in_frame(finding, sources).bounded_by(known[index])
            for index, finding in enumerate(findings)
            if index not in changes
        }
        needed = _for_encoder(changes.values())
        outputs = self.network.cached_outputs(needed)
        if missing := [site for site in needed if site not in outputs]:
            self._announce(changes.values(), missing, explain)
        with progress("Scoring", "changes", len(missing)) as bar:
            for chosen in _rounds(changes):
                self.network.forget()
                own = [changes[index] for index in chosen]
                new = [site for site in _for_encoder(own) if site not in outputs]
                outputs |= self.network.new_outputs(new, bar)
                scored = [self._scored(one, outputs if one.needs_encoder else {}) for one in own]
                if drafter:
                    scored = drafter.drafted([one.finding for one in own], scored, explain)
                predictions.update(zip(chosen, scored, strict=True))
        ordered = [predictions[index] for index in range(len(findings))]
        if not all(one.score is None or isfinite(one.score) for one in ordered):
            raise NotANumber("a score")
        return ordered

    def uncached(
        self, findings: Sequence[Finding], known: Sequence[Known], explain: str = "none"
    ) -> list[int]:
        """The indexes of the findings for which `predict` would run the network."""
        sources = self.feature_model.sources(one.pair.wild_type for one in findings if one.pair)
        changes = self._in_frame(findings, known, sources)
        outputs = self.network.cached_outputs(_for_encoder(changes.values()))
        unscored, wanted = [], []
        for index, one in changes.items():
            if one.needs_encoder and not one.sites.keys() <= outputs.keys():
                unscored.append(index)
            elif is_wanted(self._scored(one, outputs if one.needs_encoder else {}), explain):
                wanted.append(index)
        with self.network.writing_nothing() as lacking:
            self.predict([findings[at] for at in wanted], explain, [known[at] for at in wanted])
        return sorted(
            [*unscored, *(at for at in wanted if not lacking.isdisjoint(changes[at].sites))]
        )

    def _in_frame(
        self,
        findings: Sequence[Finding],
        known: Sequence[Known],
        sources: Mapping[str, ProteinSources],
        with_contributions: bool = False,
    ) -> dict[int, InFrame]:
        """Those that the model can score, by their index."""
        covers = self.saved.calibration.covers
        sites = {
            index: own
            for index, finding in enumerate(findings)
            if finding.pair and finding.pair.kind in INFRAME
            if (own := single_sites(finding.pair)) and all(_fits(at) and covers(at) for at in own)
        }
        distinct = list(dict.fromkeys(site for own in sites.values() for site in own))
        found = self.feature_model.logits(distinct, sources, with_contributions)
        logits = dict(zip(distinct, found, strict=True))
        changes = {}
        for index, (first, *_) in sites.items():
            seen = {site: logits[site] for site in sites[index]}
            is_read = self._needs_encoder(seen, known[index])
            changes[index] = InFrame(
                findings[index], known[index], seen, sources[first.wild_type], is_read
            )
        return changes

    def _needs_encoder(self, sites: Mapping[ProteinPair, Logits], known: Known) -> bool:
        """Frequency only picks the model here. It is an input of neither."""
        if not self._is_cascade:
            return bool(self.saved.network)
        if known.is_common and not known.is_suspected:
            return False
        return not all(self.saved.calibration.is_surely_benign(*site) for site in sites.items())

    def _announce(
        self, changes: Collection[InFrame], missing: list[ProteinPair], explain: str
    ) -> None:
        """Which changes will get a text is guessed from the trees' classes."""
        from m2t_tool.inference.forecast import announce

        new, can_guess = set(missing), self.saved.calibration.without_encoder
        texts = sum(
            is_wanted(self._scored(one, {}), explain) if can_guess else explain == "all"
            for one in changes
            if not new.isdisjoint(one.sites)
        )
        choices = {
            "--model quick takes seconds": True,
            "--model small": self.saved.name == "base",
            "--explain none": texts,
            "no --thorough": self.is_thorough,
            "a reference with --frequencies, which spares the common changes": not any(
                one.known.frequency for one in changes
            ),
            "a GPU": True,
        }
        faster = [choice for choice, is_open in choices.items() if is_open]
        announce(self.network.runner, missing, texts, faster)

    def _not_in_frame(self, finding: Finding, sources: Mapping[str, ProteinSources]) -> Prediction:
        pair, calibration = finding.pair, self.saved.calibration
        verdict = classify_loss(finding) if may_be_null(finding) else None
        if pair is None:
            return Prediction(finding.status, verdict=verdict)
        if pair.kind not in TRUNCATING:
            is_too_long = pair.kind in INFRAME and not all(map(_fits, single_sites(pair)))
            status = Status.CHANGE_TOO_LONG if is_too_long else Status.NO_MODEL_FOR_KIND
            return Prediction(status, verdict=verdict)
        own = sources[pair.wild_type]
        score, used_context = calibration.truncation_score(pair, finding.facts, own)
        relatives = [one for one in own.covering(*pair.site) if one is not Source.STRUCTURE]
        basis = (SEQUENCE, *relatives, *[GENE_CONTEXT] * used_context)
        return Prediction(Status.SCORED, score, verdict, basis=basis)

    def _scored(self, change: InFrame, outputs: Outputs) -> Prediction:
        """The highest site sets the score. Thresholds go by a site's sources, so each has its class."""
        finding = change.finding
        edits = [
            ScoredEdit.of(site, logits, outputs.get(site), change.sources)
            for site, logits in change.sites.items()
        ]
        calibration = self.saved.calibration.of(edits[0].logits)
        scores = [calibration.inframe_score(edit.pair, edit.logits) for edit in edits]
        worst = edits[scores.index(score := max(scores))]
        verdicts = {
            classify(finding, own, calibration, edit.logits.sources)
            for own, edit in zip(scores, edits, strict=True)
        }
        return Prediction(
            Status.SCORED,
            score,
            next(verdict for verdict in VariantClass if verdict in verdicts),
            strength(finding, [*change.sites], score, calibration, worst.logits.sources),
            (SEQUENCE, *[ENCODER] * (worst.logits.network is not None), *worst.logits.sources),
            worst,
        ).bounded_by(change.known)


def _fits(site: ProteinPair) -> bool:
    return max(len(site.wt), len(site.mt)) <= LONGEST_CHANGE


def _for_encoder(changes: Iterable[InFrame]) -> list[ProteinPair]:
    return list(dict.fromkeys(site for one in changes if one.needs_encoder for site in one.sites))


def _rounds(changes: Mapping[int, InFrame]) -> Iterator[list[int]]:
    """Their indexes, a few of the encoder's windows at a time."""
    by_window = defaultdict(list)
    for index, change in changes.items():
        first = next(iter(change.sites))
        by_window[first.wild_type, LONG.start(len(first.wild_type), first.start)].append(index)
    chosen: list[int] = []
    for indexes in by_window.values():
        chosen += indexes
        if len(chosen) >= SITES_PER_ROUND:
            yield chosen
            chosen = []
    if chosen:
        yield chosen
