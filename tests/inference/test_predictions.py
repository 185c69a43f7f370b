import random
import shutil
import stat
import subprocess
import sys
from dataclasses import replace

import pytest

from m2t_tool.errors import M2TError
from m2t_tool.explanation.explain import explained
from m2t_tool.inference.cache import Cache
from m2t_tool.inference.prediction import classify
from m2t_tool.inference.predictor import Predictor
from m2t_tool.inference.runner import Runner
from m2t_tool.inference.strength import strength
from m2t_tool.model.saved import EXPLAINER, SCORER, TREES, open_model
from m2t_tool.model.scorer.calibration import Strengths, VariantClass
from m2t_tool.model.text.prompt import Answer
from m2t_tool.reference.facts import Fact, FactType
from m2t_tool.reference.verdicts import UNIPROT, Report
from m2t_tool.status import Status
from m2t_tool.training.stages import save_model
from m2t_tool.variants.finding import Finding, Flag
from m2t_tool.variants.known import Known, Level, Match
from m2t_tool.variants.pair import Kind, ProteinPair, inframe_pair
from m2t_tool.variants.sites import repeat_around, single_sites
from tests.conftest import random_protein, run

PROTEIN = "MRKAE" + random_protein(95)
HARMFUL_LOSS = (Fact(FactType.LOSS_OF_FUNCTION, "haploinsufficiency causes disease", "ClinGen"),)
PATHOGENIC, UNCERTAIN, BENIGN = VariantClass


def change(start, length, new, protein=PROTEIN, **details):
    return Finding(
        Status.PAIRED,
        pair=inframe_pair(protein, protein[:start] + new + protein[start + length :]),
        **details,
    )


def predict(model, findings, explain="none", cache=None):
    return explained(
        Predictor(open_model(str(model)), Cache(cache), "cpu", "fp32", None), findings, explain
    )


def test_score_does_not_depend_on_the_batch_or_its_order(toy_model):
    chance = random.Random(0)
    proteins = [random_protein(length, length) for length in (12, 80, 1500)]
    edits = [(1, "U"), (2, ""), (0, "WH"), (3, "U")]
    findings = [
        change(chance.randint(1, len(one) - 4), *edit, one)
        for one in proteins
        for edit in edits * 2
    ]
    chance.shuffle(findings)
    alone = [predict(toy_model, [finding])[0].score for finding in findings]
    assert [one.score for one in predict(toy_model, findings)] == pytest.approx(alone, abs=2e-4)


def test_several_sites_score_as_the_worst_alone(toy_model):
    both, first, second = predict(
        toy_model, [change(1, 4, "AKAW"), change(1, 1, "A"), change(4, 1, "W")]
    )
    assert both.score == second.score > first.score


def test_kinds_without_labels_get_facts_and_no_score(toy_model):
    pairs = [
        ProteinPair("MAKMW", 1, "MAK", "", Kind.START_LOST),
        ProteinPair("MAKMW", 6, "*", "QA*", Kind.STOP_LOST),
    ]
    start, stop = predict(toy_model, [Finding(Status.PAIRED, pair=pair) for pair in pairs], "all")
    assert {(one.status, one.score, one.verdict, one.mechanism) for one in (start, stop)} == {
        (Status.NO_MODEL_FOR_KIND, None, UNCERTAIN, "")
    }
    assert "The next methionine is residue 4 of 5." in start.evidence
    assert "adding 2 residues" in stop.explanation


def test_change_past_the_limit_gets_a_status(toy_model):
    assert predict(toy_model, [change(9, 0, "W" * 101)])[0].status is Status.CHANGE_TOO_LONG
    assert predict(toy_model, [change(9, 101, "", PROTEIN * 2)])[0].status is Status.CHANGE_TOO_LONG


@pytest.mark.parametrize(
    ("pos", "nmd", "facts", "verdict"),
    [
        (95, True, HARMFUL_LOSS, PATHOGENIC),
        (50, False, HARMFUL_LOSS, PATHOGENIC),
        (95, False, HARMFUL_LOSS, UNCERTAIN),
        (50, True, (), UNCERTAIN),
    ],
)
@pytest.mark.parametrize("score", [0.01, 0.99])
def test_truncation_is_pathogenic_only_with_the_genes_context(
    toy_model, pos, nmd, facts, verdict, score
):
    finding = Finding(
        Status.PAIRED, pair=ProteinPair(PROTEIN, pos, "A", "*", Kind.STOP_GAINED, nmd), facts=facts
    )
    assert classify(finding, score, open_model(str(toy_model)).calibration) is verdict


def test_frameshift_scores_as_a_truncation_whatever_its_tail(toy_model):
    pairs = [ProteinPair(PROTEIN, 4, "A", tail, Kind.FRAMESHIFT, True) for tail in ("", "WWH*")]
    bare, with_tail = predict(toy_model, [Finding(Status.PAIRED, pair=pair) for pair in pairs])
    assert bare.score == with_tail.score is not None


@pytest.mark.parametrize("flag", [Flag.SPLICE_REGION, Flag.WITH_NEIGHBOUR, Flag.PHASE_UNKNOWN])
def test_flagged_change_is_never_benign(toy_model, flag):
    plain, flagged = predict(toy_model, [change(1, 1, "A"), change(1, 1, "A", flags=(flag,))])
    assert (plain.verdict, flagged.verdict, plain.score) == (BENIGN, UNCERTAIN, flagged.score)


STRENGTHS = Strengths({"supporting": 0.7, "moderate": 0.9}, {"supporting": 0.3, "moderate": 0.1})


@pytest.mark.parametrize(
    ("finding", "score", "expected"),
    [
        (change(1, 1, "W"), 0.7, "PP3_supporting"),
        (change(1, 1, "W"), 0.95, "PP3_moderate"),
        (change(1, 1, "W"), 0.3, ""),
        (change(1, 1, "W"), 0.05, "BP4_moderate"),
        (change(1, 1, "W", flags=(Flag.SPLICE_REGION,)), 0.05, ""),
        (change(1, 1, "W", flags=(Flag.SPLICE_REGION,)), 0.95, "PP3_moderate"),
        (change(1, 1, "W", flags=(Flag.NEVER_ALONE,)), 0.95, ""),
        (change(1, 4, "AKAW"), 0.95, ""),
        (change(1, 1, ""), 0.95, ""),
        (change(5, 1, "W", "MNENLFASFIAP" + PROTEIN), 0.95, ""),
    ],
)
def test_strength_is_given_only_where_it_was_calibrated(toy_model, finding, score, expected):
    calibration = replace(
        open_model(str(toy_model)).calibration, strengths={"missense with no source": STRENGTHS}
    )
    assert strength(finding, single_sites(finding.pair), score, calibration) == expected


def test_truncation_says_whether_it_used_the_context_and_has_no_strength():
    pair = ProteinPair(PROTEIN, 50, PROTEIN[49], "*", Kind.STOP_GAINED, True)
    tolerant = (Fact(FactType.LOEUF, "1.50", "gnomAD"),)
    findings = [
        Finding(Status.PAIRED, pair=pair, facts=own) for own in ((), tolerant, HARMFUL_LOSS)
    ]
    bare, tolerated, harmful = predict("base", findings)
    assert ["gene_context" in one.basis for one in (bare, tolerated, harmful)] == [
        False,
        True,
        True,
    ]
    assert tolerated.score < harmful.score
    assert bare.strength == harmful.strength == ""


def test_evidence_names_only_what_is_hit_and_its_source(toy_model):
    facts = (
        Fact(FactType.DOMAIN, "kinase domain", "UniProt P1", 2, 9),
        Fact(FactType.SITE, "active site", "UniProt P1", 30, 30),
    )
    (with_context,), (without,) = (
        predict(toy_model, [change(1, 1, "W", facts=given)], "all") for given in (facts, ())
    )
    assert (
        with_context.evidence[0]
        == "Arginine 2 of 100 is replaced by tryptophan (positively charged to aromatic)."
    )
    assert set(with_context.evidence) - set(without.evidence) == {
        "At this site: kinase domain at 2-9 [UniProt P1]."
    }


@pytest.mark.parametrize(
    ("protein", "mutant", "repeat"),
    [
        ("MKAAAAAAGW", "MKAAAAGW", (2, 8)),
        ("MKAAAAAAGW", "MKAAAAAAAAAGW", (2, 8)),
        ("MKGPGPGPGW", "MKGPGPGPGPGW", (2, 9)),
        ("MKQQQQQGW", f"MK{'Q' * 30}GW", (2, 7)),
        ("MKAAAAAAGW", "MKAAAVAAAGW", None),
        ("MKGPGPGPGW", "MKGPGGPGW", None),
        ("MKAAAGW", "MKAAGW", None),
        ("MKLVDEGW", "MGW", None),
    ],
)
def test_repeat_is_one_that_loses_or_gains_whole_units(protein, mutant, repeat):
    assert repeat_around(inframe_pair(protein, mutant)) == repeat


def test_repeat_is_named_and_not_called_constrained(toy_model):
    (found,) = predict(toy_model, [change(3, 2, "", "MKAAAAAAGW")], "evidence")
    assert "a repeat (Ala3 to Ala8)" in found.explanation
    assert "finds position" not in found.explanation


@pytest.mark.parametrize("added", [1, 7, 30])
def test_longer_repeat_is_never_benign(added):
    finding, calibration = change(3, 0, "A" * added, "MKAAAAAAGW"), open_model("base").calibration
    assert classify(finding, 0.01, calibration) is VariantClass.UNCERTAIN
    assert strength(finding, [finding.pair], 0.01, calibration) == ""


def test_sites_far_apart_are_named_one_by_one(toy_model):
    (found,) = predict(toy_model, [change(1, 7, "PLVDEGY", "MKLVDEGWS")], "evidence")
    assert found.evidence[0] == "Changes 2 sites of 9 residues, in frame: Lys2Pro, Trp8Tyr."


def test_splice_site_gets_the_genes_facts_each_once(toy_model):
    facts = (
        Fact(FactType.LOSS_OF_FUNCTION, "it is needed", "ClinGen"),
        Fact(FactType.DISEASE, "toy syndrome, autosomal dominant", "ClinGen"),
        Fact(FactType.DISEASE, "toy syndrome, autosomal recessive", "ClinGen"),
        Fact(FactType.DISEASE, "Toy syndrome", "Orphanet"),
    )
    finding = Finding(Status.SPLICE_SITE, consequence=("splice_donor_variant",), facts=facts)
    assert predict(toy_model, [finding], "evidence")[0].evidence[1:] == (
        "A loss of function is neither predicted nor ruled out: uncertain.",
        "If function is lost, that is probably harmful in this gene (it is needed [ClinGen]).",
        "The gene is linked to: toy syndrome, autosomal dominant; "
        "toy syndrome, autosomal recessive [ClinGen].",
    )


def test_text_is_generated_for_what_is_flagged_and_is_marked(toy_model, monkeypatch):
    asked = []

    def generate(_, requests):
        asked.extend(requests)
        yield dict.fromkeys(requests, Answer("Loss of stability.", (1, 0, 0, 0)))

    monkeypatch.setattr(Runner, "generate", generate)
    benign, harmful = predict(toy_model, [change(1, 1, "A"), change(1, 1, "W")], "flagged")
    assert (len(asked), benign.mechanism) == (1, "")
    assert harmful.explanation.endswith(
        "Predicted mechanism (model-generated, unverified): Loss of stability."
    )


@pytest.mark.parametrize(
    ("note", "is_drafted"),
    [("Active; when associated with A-9. No effect.", False), ("in TOYD", True)],
)
def test_no_text_is_generated_against_a_curators_note(toy_model, monkeypatch, note, is_drafted):
    monkeypatch.setattr(Runner, "generate", lambda _, own: [dict.fromkeys(own, Answer("Loss."))])
    known = Known(matches=(Match(Level.PROTEIN_CHANGE, Report(UNIPROT, "", note=note)),))
    predictor = Predictor(open_model(str(toy_model)), Cache(None), "cpu", "fp32", None)
    (prediction,) = predictor.predict([change(1, 1, "W")], "all", [known])
    assert bool(prediction.draft) == is_drafted


def test_encoder_reads_only_what_the_trees_leave_open(toy_model, monkeypatch):
    monkeypatch.setattr("m2t_tool.model.scorer.calibration.SURELY_BENIGN", 0.5)
    saved, mild, harsh = open_model(str(toy_model)), change(1, 1, "A"), change(1, 1, "W")
    common = Known(frequency=0.3)
    cases = (
        [mild, harsh, harsh, harsh],
        [Known(), Known(), common, replace(common, clinvar="Pathogenic")],
    )
    usual, thorough = (
        Predictor(saved, Cache(None), "cpu", "fp32", None, None, is_thorough)
        for is_thorough in (False, True)
    )
    assert usual.uncached(*cases) == [1, 3]
    together = usual.predict(cases[0], "none", cases[1])
    assert ["encoder" in one.basis for one in together] == [False, True, False, True]
    # The same change is encoded for another record, and that must not show.
    assert usual.predict([harsh], "none", [common]) == [together[2]]
    all_read = thorough.predict(cases[0], "none", cases[1])
    assert all("encoder" in one.basis for one in all_read)
    assert all_read[1].score == all_read[2].score == pytest.approx(together[1].score, abs=2e-4)


def test_far_residues_count_only_when_thorough_and_the_cache_tells_the_two_apart(
    toy_model, tmp_path
):
    saved, near = open_model(str(toy_model)), PROTEIN + random_protein(300)
    findings = [change(1, 1, "W", near + tail * 300) for tail in "DF"]

    def expected(is_thorough, cache):
        predictor = Predictor(saved, Cache(cache), "cpu", "fp32", None, None, is_thorough)
        return [one.edit.expectation.likelihood_ratio for one in predictor.predict(findings)]

    usual, thorough = expected(False, tmp_path), expected(True, tmp_path)
    assert usual[0] == pytest.approx(usual[1], abs=1e-5)
    assert thorough[0] != pytest.approx(thorough[1], abs=1e-4)
    assert thorough == pytest.approx(expected(True, None), abs=1e-5)
    assert usual == pytest.approx(expected(False, tmp_path), abs=1e-4)


def test_a_long_run_says_so_and_names_what_is_faster(toy_model, monkeypatch, caplog):
    monkeypatch.setattr("m2t_tool.inference.forecast._pace", lambda _: 1e6)
    with caplog.at_level("INFO"):
        predict(toy_model, [change(1, 1, "W")])
    # 102 tokens, through 60 million weights at a million a second.
    assert "Changes to encode: 1. That takes about 1.7 hours here." in caplog.text
    assert "--model quick" in caplog.text and "--frequencies" in caplog.text
    assert "--explain" not in caplog.text and "--thorough" not in caplog.text


def test_cache_is_private_survives_damage_and_is_never_stale(tmp_path, toy_model):
    cache, findings = tmp_path / "cache", [change(1, 1, "W")]
    first = predict(toy_model, findings, "all", cache)
    assert all(not stat.S_IMODE(path.stat().st_mode) & 0o077 for path in cache.rglob("*"))
    for file in cache.rglob("*.entries"):
        file.write_text('{"2:R')
    assert predict(toy_model, findings, "all", cache) == first

    other = shutil.copytree(toy_model, tmp_path / "other")
    weights = bytearray((other / SCORER).read_bytes())
    weights[-2] ^= 1
    save_model(
        open_model(str(other)), {SCORER: bytes(weights), TREES: (other / TREES).read_bytes()}
    )
    predict(other, findings, "none", cache)
    assert len(list(cache.glob("*/scores-*"))) == 2


def test_cached_run_does_not_import_torch(tmp_path, annotate_example):
    arguments = [
        *annotate_example,
        "--report",
        tmp_path / "r.html",
        "-o",
    ]
    run(*arguments, tmp_path / "cold.vcf")
    script = (
        "import sys; from m2t_tool.cli.main import main; sys.exit(main() or 'torch' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, *arguments, tmp_path / "warm.vcf"], check=True)
    assert (tmp_path / "warm.vcf").read_text() == (tmp_path / "cold.vcf").read_text()


@pytest.mark.parametrize("part", [SCORER, EXPLAINER, TREES])
@pytest.mark.parametrize("damage", ["missing", "cut", "swapped"])
def test_untrained_weights_are_never_run(tmp_path, toy_model, part, damage):
    model = shutil.copytree(toy_model, tmp_path / "model")
    (model / part).unlink()
    if damage != "missing":
        other = toy_model / (EXPLAINER if part == SCORER else SCORER)
        (model / part).write_bytes(other.read_bytes()[: 100 if damage == "cut" else None])
    with pytest.raises(M2TError, match=part.partition(".")[0]):
        predict(model, [change(1, 1, "W")], "all")


def test_missing_gpu_is_an_error(toy_model):
    with pytest.raises(M2TError, match="cuda:63"):
        Predictor(open_model(str(toy_model)), Cache(None), "cuda:63", "auto", None)


def test_downloaded_folder_needs_nothing_else(tmp_path, toy_model, toy_esm, toy_language_model):
    run("download", "--model", toy_model, "-o", tmp_path / "offline")
    expected = predict(toy_model, [change(1, 1, "W")], "all")
    moved = {
        folder: folder.rename(folder.with_name("moved" + folder.name))
        for folder in (toy_esm.folder, toy_language_model)
    }
    try:
        assert predict(tmp_path / "offline", [change(1, 1, "W")], "all") == expected
    finally:
        for folder, elsewhere in moved.items():
            elsewhere.rename(folder)


def test_folder_named_like_a_shipped_model_is_not_passed_over(
    tmp_path, toy_model, monkeypatch, fails
):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(toy_model, "base")
    with pytest.raises(M2TError, match=r"\./base"):
        open_model("base")
    assert open_model("./base").name == "toy"
    shutil.move("base", "mine")
    assert "another model" in fails("download", "-o", "mine")
