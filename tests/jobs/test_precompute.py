import shutil
from itertools import chain

import pytest
from hypothesis import given
from hypothesis import strategies as st

from m2t_tool.errors import M2TError
from m2t_tool.inference.missense_snvs import missense_steps
from m2t_tool.inference.runner import Runner
from m2t_tool.inference.shards import Window, balanced
from m2t_tool.model.encoder.windows import LONG
from m2t_tool.reference.folder import Reference
from m2t_tool.typed.gene_list import chosen_transcripts, read_gene_list
from m2t_tool.variants.pair import Kind
from m2t_tool.vcf.pair_table import input_known
from tests.conftest import PATIENT, run
from tests.genes import Gene, build, read_rows, scan, write_vcf

# An intron splits a codon, so some changes lie in a splice region.
GENE = Gene("GCC[ATG GCT TGG ATA Cgtaagtctgactgatcccgatcgattttcag GC CTG AAA TAA]GCC")


def snvs(gene):
    bases = enumerate(gene.sequence.upper())
    return [gene.padded(at, 1, new) for at, old in bases for new in "ACGT".replace(old, "")]


@pytest.fixture
def every_snv(tmp_path):
    other = Gene(GENE.drawing.replace("TGG", "GAC"), "OTHER")
    reference = build(tmp_path, [(GENE, "1", "+"), (other, "2", "-")])
    records = [
        *(("1", *snv) for snv in snvs(GENE)),
        *(("2", *other.mirrored(*snv)) for snv in snvs(other)),
    ]
    return reference, write_vcf(tmp_path / "all.vcf", records)


def precomputed(reference, names=(), shard=1, shards=1):
    _, steps = missense_steps(reference, chosen_transcripts(reference, names), shard, shards)
    return [finding for _, findings in steps for finding in findings]


def window_of(finding):
    return finding.pair.wild_type, LONG.start(len(finding.pair.wild_type), finding.pair.start)


def test_changes_are_exactly_the_missense_of_a_vcf_of_every_snv(every_snv):
    reference, vcf = every_snv
    findings = [call.finding for call in scan(vcf, reference)]
    missense = [one for one in findings if one.pair and one.pair.kind is Kind.MISSENSE]
    expected, found = (
        {(one.transcript, one.pair, one.flags, one.facts) for one in side}
        for side in (missense, precomputed(reference))
    )
    assert found == expected
    assert {transcript for transcript, *_ in found} == {"T_1", "T_2"}


def test_shards_fill_the_cache_for_a_vcf_and_are_not_done_twice(
    tmp_path, every_snv, toy_model, monkeypatch
):
    reference, vcf = every_snv
    options = ["-r", reference.path, "--model", toy_model, "--explain", "none"]
    for shard in ("1/3", "2-of-3", "3/3"):
        run("precompute", *options, "--shard", shard)
    monkeypatch.delattr(Runner, "__init__")
    run("precompute", *options)
    run("annotate", vcf, *options, "-o", tmp_path / "out.vcf")
    assert (tmp_path / "out.vcf").read_text().count("M2T_SCORE=") > 80


def test_long_protein_is_split_between_its_windows(example_reference):
    reference = Reference(example_reference)
    first, second = (precomputed(reference, ["jag1"], shard, 2) for shard in (1, 2))
    (one,), (other,) = ({window_of(finding) for finding in shard} for shard in (first, second))
    assert one != other
    assert {finding.pair.pos for finding in first + second} == set(range(2, 1219))


@given(st.lists(st.tuples(st.integers(1, 3000), st.integers(1, 5000))), st.integers(1, 9))
def test_shards_differ_by_at_most_one_window(sizes, count):
    changes = {Window("A" * length, index): n for index, (length, n) in enumerate(sizes)}
    shards = balanced(changes, count)
    assert sorted(chain(*shards)) == sorted(changes)
    assert shards == balanced(dict(reversed(changes.items())), count)
    costs = {window: window.cost(n) for window, n in changes.items()}
    loads = [sum(map(costs.get, shard)) for shard in shards]
    assert max(loads) - min(loads) <= max(costs.values(), default=0)


def test_cohort_shards_hold_each_change_once_and_no_sample(tmp_path, example_reference):
    tables = [tmp_path / "a.tsv", tmp_path / "b.tsv"]
    shards = [tmp_path / f"{number}.tsv" for number in range(3)]
    run("pairs", PATIENT, "-r", example_reference, "-o", tables[0])
    shutil.copy(*tables)
    run("shard", *tables, "-r", example_reference, "-o", *shards)
    changes = [[(row["transcript"], row["protein_pos"]) for row in read_rows(s)] for s in shards]
    paired = [row for row in read_rows(tables[0]) if row["kind"]]
    assert sorted(chain(*changes)) == sorted((r["transcript"], r["protein_pos"]) for r in paired)
    transcripts = [name for shard in changes for name in dict(shard)]
    assert all(changes)
    assert len(transcripts) == len(set(transcripts))
    assert not any("MADE_UP" in shard.read_text() for shard in shards)


def test_shards_hold_just_what_annotate_would_compute(
    tmp_path, toy_model, example_reference, monkeypatch
):
    header = '##INFO=<ID=gnomAD_AF,Number=A,Type=Float,Description="">\n#CHROM'
    lines = [
        line.split("\t") for line in PATIENT.read_text().replace("#CHROM", header).splitlines()
    ]
    next(cells for cells in lines if cells[1:2] == ["4680464"])[7] = "gnomAD_AF=0.3"
    (vcf := tmp_path / "a.vcf").write_text("".join("\t".join(cells) + "\n" for cells in lines))
    pairs, shard, scored = (tmp_path / f"{name}.tsv" for name in ("pairs", "shard", "scored"))
    panel = "-r", example_reference, "--genes", "PRNP,ADA,JAG1"
    options = "--model", toy_model, "--cache", tmp_path / "cache"
    run("pairs", vcf, *panel, "-o", pairs)

    def pending(explain, *more):
        run("shard", pairs, *panel[:2], "--explain", explain, *options, *more, "-o", shard)
        return {(row["gene"], row["protein_pos"]) for row in read_rows(shard)}

    in_frame = pending("none", "--thorough")
    assert {gene for gene, _ in in_frame} <= {"PRNP", "ADA", "JAG1"}
    assert ("PRNP", "200") in in_frame - pending("none")
    assert pending("none")
    run("score", shard, *panel[:2], *options, "-o", scored)
    assert not pending("none")
    assert pending("all") >= in_frame - {("PRNP", "200")}
    run("explain", shard, *panel[:2], *options, "-o", scored)
    assert not pending("all")
    monkeypatch.delattr("m2t_tool.inference.runner.Runner")
    run("annotate", vcf, *panel, "--explain", "all", *options, "-o", tmp_path / "out.vcf")


@pytest.mark.parametrize(("cell", "frequency"), [("0.3", "0.3"), ("0,3", "0.3"), ("", "")])
def test_pairs_carry_the_vcfs_own_frequency(cell, frequency):
    assert str(input_known({"input_frequency": cell}).frequency or "") == frequency
    with pytest.raises(M2TError, match="not a number from 0 to 1"):
        input_known({"input_frequency": f"3{cell}"})


@pytest.mark.parametrize(
    "text",
    [
        "PRNP\nMT-ATP6\n",
        '\ufeff# my panel, v2\r\n"PRNP", MT-ATP6;  # mitochondrial\r\n',
        "Panel 7\n\nGene Symbol;Phenotype\nPRNP;Fatal insomnia\n;\nMT-ATP6;NARP\n",
        "gene\nPRNP\nMT-ATP6",
    ],
)
def test_gene_lists_as_people_save_them(tmp_path, text):
    (tmp_path / "genes.txt").write_text(text)
    assert read_gene_list(tmp_path / "genes.txt") == ["PRNP", "MT-ATP6"]


def test_work_that_would_be_lost_is_refused(tmp_path, example_reference, fails):
    command = "precompute", "-r", example_reference
    (tmp_path / "genes.txt").write_text("# none yet\n")
    assert "names no gene" in fails(*command, "--genes", tmp_path / "genes.txt")
    assert "no coding gene named PRNPP" in fails(*command, "--gene", "PRNPP")
    assert "cannot be written" in fails(*command, "--cache", tmp_path / "genes.txt")
    assert "only result is the cache" in fails(*command, "--no-cache")
