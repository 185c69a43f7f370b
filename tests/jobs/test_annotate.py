import gzip
import os
import re
import shutil
import signal
import stat
import subprocess
import sys
import time
from urllib.parse import unquote

import pysam
import pytest
from hypothesis import given
from hypothesis import strategies as st

from m2t_tool.outputs.vcf import percent_encoded
from tests.conftest import PATIENT, run
from tests.genes import Gene, build, read_rows, write_vcf

#                Met Ala Leu Lys Pro Trp
GENE = Gene("CC[ATG GCT CTA AAA CCC TGG gtaagtcttttcttttcag GAC CAT TAA]CC")
POS, REF, ALT = GENE.record("CTA A(A/G)A")


@pytest.fixture
def annotate(tmp_path, toy_model):
    """Annotate records on GENE; returns each output record's columns."""
    build(tmp_path, [(GENE, "1", "+")])

    def annotated(*records, **header):
        source = (
            write_vcf(tmp_path / "in.vcf", records, **header) if records else tmp_path / "out.vcf"
        )
        output = tmp_path / ("out.vcf" if records else "again.vcf")
        others = ["--table", tmp_path / "out.tsv", "--report", tmp_path / "out.html"]
        run("annotate", source, "-r", tmp_path / "ref", "--model", toy_model, "-o", output, *others)
        return [
            line.split("\t") for line in output.read_text().splitlines() if not line.startswith("#")
        ]

    return annotated


def info(cells):
    return dict(item.partition("=")[::2] for item in cells[7].split(";"))


def test_example_through_every_output(tmp_path, annotate_example):
    outputs = [tmp_path / name for name in ("out.vcf.gz", "out.tsv", "out.html")]
    run(
        *annotate_example,
        "-o",
        outputs[0],
        "--table",
        outputs[1],
        "--report",
        outputs[2],
    )
    with pysam.VariantFile(outputs[0]) as vcf:
        assert len(list(vcf)) == 17
        (record,) = vcf.fetch("20", 4680463, 4680464)
    (row,) = [row for row in read_rows(outputs[1]) if row["pos"] == "4680464"]
    assert (record.info["M2T_GENE"], record.info["M2T_HGVSP"]) == (("PRNP",), ("p.Glu200Lys",))
    assert record.info["M2T_SCORE"][0] == pytest.approx(float(row["score"]))
    assert unquote(record.info["M2T_EXPLANATION"][0]) == row["explanation"]
    assert "Percent-encoded" in record.header.info["M2T_EXPLANATION"].description
    assert row["genotypes"] == "MADE_UP_PATIENT=0/1"
    page = outputs[2].read_text()
    assert all(text in page for text in ("For research use only", "p.Glu200Lys", "heterozygous"))
    assert {stat.S_IMODE(path.stat().st_mode) for path in tmp_path.glob("out*")} == {0o600}


def test_each_alt_has_its_own_slot(annotate):
    (record,) = annotate(("1", POS, REF, f"*,{ALT},{REF}C"))
    assert info(record)["M2T_STATUS"] == ".,scored,scored"
    assert info(record)["M2T_CONSEQUENCE"] == ".,missense_variant,frameshift_variant"
    assert all(value.count(",") == 2 for value in info(record).values())


def test_other_fields_keep_their_bytes_and_remote_records_are_untouched(tmp_path, annotate):
    theirs = ["PASS", "AF=0.123456789012;UNDECLARED;X=1e-300", "GT:DP:PL", "0/1:007", "./."]
    remote, coding, symbolic = annotate(
        ("1", 2, "T", "A", *theirs),
        ("1", POS, REF, ALT, *theirs),
        ("1", POS, REF, "<DEL>", *theirs),
        samples=["A", "B"],
    )
    assert remote[6:] == theirs
    for record in (coding, symbolic):
        assert record[7].startswith(theirs[1] + ";M2T_STATUS=")
        assert record[8:] == theirs[2:]


@pytest.mark.parametrize(
    "old", ["M2T_SCORE=9", "M2T_SCORE=9;A=1", "A=1;M2T_SCORE=9;B", "A=1;M2T_EVIDENCE=PP3"]
)
def test_annotating_twice_equals_annotating_once(tmp_path, annotate, old):
    stale = ['##INFO=<ID=M2T_SCORE,Number=1,Type=Float,Description="old">', "##m2t=version 0"]
    remote, coding = annotate(
        ("1", 2, "T", "A", "PASS", old), ("1", POS, REF, ALT, "PASS", old), meta=stale
    )
    kept = [item for item in old.split(";") if not item.startswith("M2T_")]
    assert remote[7] == (";".join(kept) or ".")
    assert coding[7].startswith(";".join([*kept, "M2T_STATUS=scored"]))
    annotate()
    assert (tmp_path / "again.vcf").read_text() == (tmp_path / "out.vcf").read_text()
    assert (tmp_path / "out.vcf").read_text().count("ID=M2T_SCORE,") == 1


def test_synonymous_and_splice_variants_have_a_status_and_no_score(tmp_path, annotate):
    silent, splice = annotate(("1", *GENE.record("GC(T/A) CTA")), ("1", *GENE.record("TGG (g/a)t")))
    assert [info(record)["M2T_STATUS"] for record in (silent, splice)] == [
        "synonymous",
        "splice_site",
    ]
    assert "M2T_SCORE" not in {*info(silent), *info(splice)}
    assert [info(record).get("M2T_CLASS") for record in (silent, splice)] == [None, "uncertain"]
    assert info(silent)["M2T_HGVSP"] == "p.Ala2%3D"
    assert read_rows(tmp_path / "out.tsv")[0]["hgvs_p"] == "p.Ala2="


def test_stop_made_by_two_neighbours_shows_in_the_vcf(annotate):
    records = [
        ("1", *GENE.record(change), "PASS", ".", "GT", "1/1")
        for change in ("GCT (C/T)TA", "GCT C(T/A)A")
    ]
    for record in annotate(*records, samples=["A"]):
        assert info(record)["M2T_HAPLOTYPE"].startswith("p.Leu3Ter|stop_gained|")
        assert info(record)["M2T_FLAGS"] == "with_neighbour&never_alone"


@pytest.mark.parametrize(
    ("opening", "starts"),
    [("ATGCCATGC", {"TRP": 0, "ALA": 5}), ("ATGCATGCCC", {"ALA": 0, "TRP": 4})],
)
def test_info_holds_the_worst_gene_and_the_table_holds_both(tmp_path, toy_model, opening, starts):
    # Two genes overlap. TGT>TGG is Cys to Trp, which the toy labels call harmful; in the other
    # frame, TCA>GCA is Ser to Ala, which they call benign. The last bases stop every frame.
    filler = "GACAAGCGCGAGAACCAGGGCACC" * 3
    genome = f"{opening}{filler}TGTCAC{filler}{'TAAC' * 3}"
    fasta, genes = tmp_path / "genome.fa", tmp_path / "genes.gff3"
    fasta.write_text(f">1\n{genome}\n")
    with genes.open("w") as lines:
        for name, start in starts.items():
            stop = next(at for at in range(start, len(genome), 3) if genome[at : at + 3] == "TAA")
            lines.write(f"1\t.\tCDS\t{start + 1}\t{stop + 3}\t.\t+\t0\tParent={name}\n")
    run("reference", "--fasta", fasta, "--annotation", genes, "-o", tmp_path / "ref")
    vcf = write_vcf(tmp_path / "in.vcf", [("1", genome.index("TGTCA") + 3, "T", "G")])
    outputs = "-o", tmp_path / "out.vcf", "--table", tmp_path / "out.tsv"
    run("annotate", vcf, "-r", tmp_path / "ref", "--model", toy_model, *outputs)
    rows = read_rows(tmp_path / "out.tsv")
    assert {(row["transcript"], row["consequence"], row["status"]) for row in rows} == {
        ("TRP", "missense_variant", "scored"),
        ("ALA", "missense_variant", "scored"),
    }
    expected = "M2T_TRANSCRIPT=TRP;M2T_CONSEQUENCE=missense_variant"
    assert expected in (tmp_path / "out.vcf").read_text()


def test_users_text_stays_text(tmp_path, annotate):
    annotate(
        ("1", POS, REF, ALT, "<img src=x>", ".", "GT", "0/1", "0/1"),
        samples=["=cmd|'x'!A1", "<script>alert(1)</script>"],
    )
    assert read_rows(tmp_path / "out.tsv")[0]["genotypes"].startswith("'=cmd")


@given(st.text())
def test_percent_encoding_round_trips_and_separates_nothing(text):
    encoded = percent_encoded(text)
    assert unquote(encoded) == text
    assert re.fullmatch(r"[!-~]*", encoded)
    assert not set(encoded) & set(",;=|:")


@pytest.mark.skipif(not shutil.which("bcftools"), reason="needs bcftools")
def test_bcftools_splits_the_output_by_allele(tmp_path, annotate):
    annotate(("1", POS, REF, f"{ALT},T"), meta=["##contig=<ID=1>"])
    pipeline = f"bcftools norm -m- {tmp_path}/out.vcf | bcftools query -f '%ALT %M2T_HGVSP\\n'"
    assert subprocess.check_output(pipeline, shell=True, text=True) == "G p.Lys4Arg\nT p.Lys4Ile\n"


def test_unsorted_vcf_is_kept_in_order_and_loses_its_stale_index(tmp_path, toy_model):
    build(tmp_path, [(GENE, "1", "+")])
    output = tmp_path / "out.vcf.gz"
    for positions in ((2, 9), (9, 2)):
        vcf = write_vcf(
            tmp_path / "in.vcf", [("1", pos, GENE.sequence[pos - 1], "A") for pos in positions]
        )
        run("annotate", vcf, "-r", tmp_path / "ref", "--model", toy_model, "-o", output)
        assert (tmp_path / "out.vcf.gz.tbi").exists() == (positions == (2, 9))
    assert gzip.decompress(output.read_bytes()).endswith(vcf.read_bytes().partition(b"#CHROM")[2])


def test_header_only_vcf(tmp_path, toy_model, example_reference):
    vcf = write_vcf(tmp_path / "in.vcf", [])
    run(
        "annotate",
        vcf,
        "-r",
        example_reference,
        "--model",
        toy_model,
        "-o",
        tmp_path / "out.vcf.gz",
        "--report",
        tmp_path / "out.html",
    )
    assert list(pysam.VariantFile(tmp_path / "out.vcf.gz")) == []
    assert "No variant here" in (tmp_path / "out.html").read_text()


def test_input_is_never_overwritten(tmp_path, toy_model, example_reference, fails):
    vcf = shutil.copy(PATIENT, tmp_path / "in.vcf")
    assert "named twice" in fails(
        "annotate",
        vcf,
        "-r",
        example_reference,
        "--model",
        toy_model,
        "-o",
        tmp_path / "o.vcf",
        "--table",
        vcf,
    )


def test_run_ends_with_counts_by_reason(tmp_path, annotate_example, capsys):
    run(
        *annotate_example,
        "-o",
        tmp_path / "out.vcf",
    )
    counts = re.findall(r"^ +(\d+) (\w+)$", capsys.readouterr().err, re.MULTILINE)
    assert counts == [
        ("13", "scored"),
        ("1", "synonymous"),
        ("1", "splice_site"),
        ("1", "no_model_for_kind"),
    ]


@pytest.mark.parametrize("name", ["out.vcf", "out.vcf.gz"])
@pytest.mark.parametrize("room", [500, 7000])
def test_full_disk_leaves_the_old_output(tmp_path, annotate_example, name, room):
    folder = tmp_path / "results"
    arguments = [
        *annotate_example,
        "-o",
        folder / name,
        "--report",
        folder / "out.html",
    ]
    run(*arguments)
    before = {path: path.read_bytes() for path in folder.iterdir()}
    script = f"import resource as r; r.setrlimit(r.RLIMIT_FSIZE, ({room}, {room})); import m2t_tool.__main__"
    result = subprocess.run(
        [sys.executable, "-Bc", script, *arguments], capture_output=True, text=True
    )
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL])
def test_killed_run_leaves_no_output(tmp_path, annotate_example, stop):
    folder = tmp_path / "results"
    arguments = [
        *annotate_example,
        "-o",
        folder / "out.vcf.gz",
    ]
    with subprocess.Popen(
        [sys.executable, "-m", "m2t_tool", *arguments], env=os.environ | {"TMPDIR": str(tmp_path)}
    ) as process:
        while process.poll() is None and not folder.exists():
            time.sleep(0.01)
        time.sleep(0.05)
        process.send_signal(stop)
    assert process.returncode != 0
    assert list(folder.iterdir()) == []


@pytest.mark.parametrize("options", [[], ["--thorough"]])
def test_header_says_whether_the_run_was_thorough(tmp_path, annotate_example, options):
    run(*annotate_example, "--explain", "none", *options, "-o", output := tmp_path / "out.vcf")
    (line,) = (line for line in output.read_text().splitlines() if line.startswith("##m2t="))
    assert (" thorough; precision" in line) == bool(options)
