"""The main job: score and explain the variants of a VCF.

1. Check the outputs, so that a run which could not write them stops at once.
2. Find the person whom the report is about, their family, their signs and the panel.
3. Scan the VCF: each allele on each transcript becomes a call, with its protein pair. Those
   outside the panel are dropped.
4. Look up what is known of the calls, then score, classify and explain them. What the cache holds
   is not computed again.
5. Rank the person's genes.
6. Write the VCF, the table, the reports and the VCF's index. All appear together, or none does.
7. Log how many calls were scored, and why the others were not.
"""

import logging
from collections.abc import Iterator
from dataclasses import astuple, dataclass
from pathlib import Path

from m2t_tool import __version__
from m2t_tool.case.panel import Panel, read_panel
from m2t_tool.case.pedigree import Family, find_family, named_tumour
from m2t_tool.case.phenotype import described, phenotype_fits
from m2t_tool.case.ranking import Indication
from m2t_tool.case.signs import read_signs
from m2t_tool.errors import M2TError
from m2t_tool.explanation.explain import explained
from m2t_tool.files import Staging
from m2t_tool.inference.knowledge import Knowledge
from m2t_tool.inference.prediction import Prediction
from m2t_tool.inference.predictor import Predictor
from m2t_tool.inference.results import Provenance, Result, on_chosen_transcripts
from m2t_tool.jobs import OpenPredictor
from m2t_tool.outputs.call_tables import write_results
from m2t_tool.outputs.case_columns import CaseCells
from m2t_tool.outputs.report.write import calls_of, listing_of, write_reports
from m2t_tool.outputs.summary import log_summary
from m2t_tool.outputs.vcf import write_vcf
from m2t_tool.outputs.vcf_index import publish_with_index
from m2t_tool.reference.folder import Reference
from m2t_tool.status import Status
from m2t_tool.tables import table_format
from m2t_tool.vcf.calls import Call
from m2t_tool.vcf.reader import Vcf, open_vcf
from m2t_tool.vcf.scan import Scan, scan_vcf

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Destinations:
    vcf: Path
    table: Path | None = None
    report: Path | None = None
    static_report: Path | None = None


@dataclass(frozen=True, slots=True)
class Case:
    """`sample` and `ped` say whom the report and the ranks are about. `hpo` and `genes` are as typed."""

    sample: str | None = None
    ped: Path | None = None
    hpo: str | None = None
    genes: str | None = None
    is_somatic: bool = False


NO_CASE = Case()


def annotate(
    source: Path,
    reference: Reference,
    open_predictor: OpenPredictor,
    explain: str,
    to: Destinations,
    case: Case = NO_CASE,
) -> None:
    """The VCF and the table hold every sample."""
    _check_formats(to)
    panel = None if case.genes is None else read_panel(case.genes, reference)
    indication = _indication(case, panel, reference)
    predictor = open_predictor(reference)
    with open_vcf(source) as vcf, Staging() as staging:
        annotated, table, *pages = (path and staging.path_for(path) for path in astuple(to))
        family = _family(case, vcf)
        is_listed = any(pages) or bool(table and family)

        whole = scan_vcf(vcf, reference)
        scan = panel.limited(whole) if panel else whole
        reported_calls = calls_of(family, scan, vcf, reference) if is_listed else []

        knowledge = Knowledge(reference, vcf)
        results, reported = _results(predictor, knowledge, explain, scan.calls, reported_calls)
        provenance = _provenance(reference, predictor)

        reported = on_chosen_transcripts(reported, reference.chosen)
        listing = listing_of(reported, vcf, family, reference, indication) if is_listed else None

        chosen = on_chosen_transcripts(results, reference.chosen)
        write_vcf(annotated, vcf, chosen, provenance, scan.unknown.lines)
        if table:
            ranks = CaseCells(listing, family.child) if listing and family else CaseCells()
            write_results(table, _with_unknown(results, scan), vcf.samples, reference, ranks)
        if listing and any(pages):
            listing.statuses[Status.UNKNOWN_CONTIG] = scan.unknown.alleles
            write_reports(pages, listing, vcf, reference, predictor.saved, provenance)
        publish_with_index(staging, annotated)
    log_summary((result.prediction.status for result in results), whole)
    if panel:
        log.info("%d results lay outside the panel", len(whole.calls) - len(scan.calls))


def _check_formats(to: Destinations) -> None:
    if to.vcf.suffix == ".bcf":
        raise M2TError(f"{to.vcf}: the output is VCF; name it .vcf.gz or .vcf")
    if to.table:
        table_format(to.table)


def _indication(case: Case, panel: Panel | None, reference: Reference) -> Indication:
    about = ("Somatic calls: no germline labels",) * case.is_somatic + (
        panel.about if panel else ()
    )
    if case.hpo is None:
        return Indication(is_somatic=case.is_somatic, about=about)
    if not (hpo := reference.phenotypes):
        raise M2TError(f"{reference.path} lacks HPO; build it with 'm2t reference --hpo DIR'")
    signs = read_signs(case.hpo, hpo)
    return Indication(phenotype_fits(signs, hpo), case.is_somatic, about + described(signs, hpo))


def _family(case: Case, vcf: Vcf) -> Family | None:
    sample = case.sample
    if sample is None and case.is_somatic and len(vcf.samples) > 1:
        sample = named_tumour(vcf.meta)
    family = find_family(vcf.samples, sample, case.ped)
    if family is None and case.hpo is not None:
        remedy = "name them with --sample or --ped" if vcf.samples else "the VCF has no sample"
        raise M2TError(f"--hpo describes one person; {remedy}")
    return family


def _results(
    predictor: Predictor, knowledge: Knowledge, explain: str, *groups: list[Call]
) -> list[list[Result]]:
    """The results of each group of calls. A call that is in several groups is predicted once."""
    calls = dict.fromkeys(call for group in groups for call in group)
    known = [knowledge.of_call(call) for call in calls]
    predictions = explained(
        predictor, [call.finding for call in calls], explain, known, knowledge.reference
    )
    by_call = dict(zip(calls, predictions, strict=True))
    return [[Result(call, by_call[call]) for call in group] for group in groups]


def _with_unknown(results: list[Result], scan: Scan) -> Iterator[Result]:
    predictions = dict(results)
    for call in scan.unknown.among(predictions):
        yield Result(call, predictions.get(call) or Prediction(call.finding.status))


def _provenance(reference: Reference, predictor: Predictor) -> Provenance:
    genome = f"{reference.build} " if reference.build else ""
    return Provenance(
        version=__version__,
        model=f"{predictor.saved.name} {predictor.fingerprint}{' thorough' * predictor.is_thorough}",
        precision="+".join(sorted(predictor.precisions)) or "none needed",
        reference=f"{genome}({', '.join(reference.sources[:2])})",
    )
