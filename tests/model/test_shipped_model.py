"""The weights in the package, on the real backbones (2.9 GB, downloaded once)."""

import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from m2t_tool.model.saved import CARD, TREES, open_model
from m2t_tool.reference.homologues import HOMOLOGUES
from m2t_tool.variants.pair import inframe_pair
from tests.conftest import run
from tests.genes import read_rows

UBIQUITIN = "MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLVLRLRGG"


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    run("demo", "-o", folder, "--no-cache")
    return {
        f"{row['gene']} {row['hgvs_p']}": row for row in read_rows(folder / "made_up_patient.tsv")
    }


def test_known_pathogenic_changes_outscore_known_benign_ones(demo):
    pathogenic = ["PANK2 p.Gly521Arg", "ADA p.Arg211His", "OTC p.Arg141Gln", "KCNQ2 p.Phe305del"]
    benign = ["PANK2 p.Gly126Ala", "KCNQ2 p.Asn780Thr"]
    assert {demo[name]["class"] for name in pathogenic} == {"likely_pathogenic"}
    assert {demo[name]["class"] for name in benign} == {"likely_benign"}


def test_explanations_say_what_is_known_of_these_changes(demo):
    def explained(name):
        return demo[name]["explanation"].split(
            " Predicted mechanism (model-generated, unverified): "
        )

    evidence, mechanism = explained("KCNQ2 p.Phe305del")
    assert evidence.startswith("Evidence: Deletes 1 residue in frame (Phe305) of 872.")
    assert mechanism == "Loss of channel activity."
    assert explained("ADA p.Arg211His")[1] == "Loss of enzyme activity."
    evidence, mechanism = explained("OTC p.Arg141Gln")
    assert mechanism == "Loss of enzyme activity."
    assert "Arginine 141 of 354 is replaced by glutamine" in evidence
    assert "finds position 141 highly constrained" in evidence
    assert "Ornithine transcarbamylase deficiency" in evidence
    assert "It changes the binding site (carbamoyl phosphate) at 141" in evidence
    assert demo["OTC p.Arg141Gln"]["evidence"] == "PP3_3_points"
    assert demo["OTC p.Arg141Gln"]["score_basis"] == "sequence&encoder&homologues"
    assert len(explained("KCNQ2 p.Asn780Thr")) == 1


def test_quick_needs_no_torch_and_no_network(tmp_path):
    script = (
        "import sys; from m2t_tool.cli.main import main;"
        f"assert main(['demo', '--model', 'quick', '-o', {str(tmp_path)!r}]) == 0;"
        "assert not {'torch', 'huggingface_hub'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
    rows = {row["hgvs_p"]: row for row in read_rows(tmp_path / "made_up_patient.tsv")}
    assert float(rows["p.Arg141Gln"]["score"]) > 0.7 > 0.3 > float(rows["p.Asn780Thr"]["score"])
    assert rows["p.Arg141Gln"]["score_basis"] == "sequence&homologues"
    assert "unchanged in the aligned Swiss-Prot homologues" in rows["p.Arg141Gln"]["explanation"]
    assert not any("unverified" in row["explanation"] for row in rows.values())


def test_no_further_site_and_no_extension_reassures(tmp_path, example_reference):
    names = ["PANK2 R2D", "PANK2 D272E", "PANK2 D272E;R2D", "OTC K46R;R141Q"]
    options = ["-r", example_reference, "--model", "quick", "-o", tmp_path / "out.tsv"]
    run("explain", *(f"--variant={name}" for name in names), *options)
    *sites, two = read_rows(tmp_path / "out.tsv")
    assert [row["class"] for row in sites] == ["uncertain", "likely_benign", "uncertain"]
    assert "at residue 141. What raises the score: Arg141 is unchanged" in two["explanation"]
    (tmp_path / "in.csv").write_text("protein_id,pos,wt,mt\nAVP,165,,AG*\n")
    run("score", tmp_path / "in.csv", *options)
    (row,) = read_rows(tmp_path / "out.tsv")
    assert (row["class"], row["evidence"]) == ("uncertain", "")


def test_quick_refuses_work_that_needs_an_encoder(example_reference, fails):
    options = ["-r", example_reference, "--model", "quick"]
    assert "nothing to cache" in fails("precompute", "--gene", "NDP", *options)


def test_a_folder_of_format_1_gives_the_scores_that_it_gave(tmp_path):
    old = tmp_path / "old"
    shutil.copytree(open_model("small").folder, old, ignore=shutil.ignore_patterns(TREES))
    shutil.copy(Path(__file__).with_name("small_format_1.json"), old / CARD)
    (tmp_path / "p.fa").write_text(f">P\n{UBIQUITIN}\n")
    (tmp_path / "in.tsv").write_text("variant\nP I44D\nP A28S\nP K48*\n")
    options = ["--proteins", tmp_path / "p.fa", "--precision", "fp32", "-o", tmp_path / "out.tsv"]
    run("score", tmp_path / "in.tsv", "--model", old, *options)
    rows = read_rows(tmp_path / "out.tsv")
    scores = [float(row["score"]) for row in rows]
    assert scores == pytest.approx([0.8619, 0.0560, 0.1337], abs=3e-4)
    assert [row["evidence"] for row in rows] == ["PP3_supporting", "BP4_3_points", ""]
    # Its thresholds were fitted on all indels together, at ratios too low for an insertion.
    calibration = open_model(str(old)).calibration
    assert calibration.strength(inframe_pair("MKW", "MW"), 0.01) == "BP4_3_points"
    assert calibration.strength(inframe_pair("MW", "MKW"), 0.01) == ""


def test_the_homologues_are_within_their_budget():
    assert HOMOLOGUES.stat().st_size < 25e6


@pytest.mark.parametrize("name", ["base", "small", "quick"])
def test_weights_are_within_their_budget(name):
    assert sum(file.stat().st_size for file in open_model(name).folder.iterdir()) < 40e6


def test_help_imports_no_heavy_library():
    script = (
        "import sys; from m2t_tool.cli.main import build_parser; build_parser();"
        "sys.exit(bool({'torch', 'numpy', 'pysam', 'Bio'} & sys.modules.keys()))"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.skipif(not find_spec("triton"), reason="this PyTorch has no triton")
def test_nothing_is_printed_at_exit():
    script = "import triton; from m2t_tool.cli import main; main.main = int; main.run()"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).stderr == b""
