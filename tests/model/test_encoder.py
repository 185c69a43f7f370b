"""The tuned encoder against transformers, and the patch pass against its definition."""

import pytest
import torch
from transformers import EsmForMaskedLM

from m2t_tool.model.backbones import backbone_folder
from m2t_tool.model.encoder.esm2 import Esm2Encoder
from m2t_tool.model.encoder.extraction import extract, window_jobs
from m2t_tool.model.encoder.features import GAP, SCALARS, SITE_VIEWS
from m2t_tool.model.encoder.packing import Patch, PatchedWindow
from m2t_tool.model.encoder.windows import LONG, SHORT, stand_ins
from m2t_tool.model.presets import Backbone
from m2t_tool.reference.profile import AMINO_ACIDS
from m2t_tool.variants.pair import inframe_pair
from tests.conftest import random_protein

CPU = torch.device("cpu")
PROTEIN = random_protein(50)
ESM2_8M = Backbone("facebook/esm2_t6_8M_UR50D", "c731040fcd8d73dceaa04b0a8e6329b345b0f5df")
DEVICES = [
    "cpu",
    pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")),
]


@pytest.fixture(scope="module")
def encoder(toy_esm):
    return Esm2Encoder(toy_esm.folder, CPU, "fp32")


def edited(protein, start, length, new):
    return inframe_pair(protein, protein[:start] + new + protein[start + length :])


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize(("precision", "tolerance"), [("fp32", 1e-3), ("bf16", 0.05)])
def test_real_weights_agree_with_transformers(device, precision, tolerance):
    folder = backbone_folder(ESM2_8M)
    encoder = Esm2Encoder(folder, torch.device(device), precision)
    windows = [
        encoder.vocabulary.window_tokens(random_protein(length, length)) for length in (30, 200)
    ]
    encoded = encoder([PatchedWindow(tokens) for tokens in windows])
    model = EsmForMaskedLM.from_pretrained(folder).eval()
    for tokens, rows in zip(windows, encoded.pack.windows, strict=True):
        with torch.no_grad():
            states = model.esm(torch.tensor([tokens])).last_hidden_state[0]
            log_probs = model.lm_head(states)[
                :, encoder.vocabulary.tokenize(AMINO_ACIDS)
            ].log_softmax(-1)
        for ours, theirs in ((encoded.last, states), (encoded.log_probs, log_probs)):
            assert (ours[rows].cpu() - theirs).norm() / theirs.norm() < tolerance


def test_int8_stays_close_to_fp32(toy_esm, encoder):
    windows = [PatchedWindow(encoder.vocabulary.window_tokens(PROTEIN))]
    quantised = Esm2Encoder(toy_esm.folder, CPU, "int8")(windows).last
    assert torch.cosine_similarity(quantised, encoder(windows).last).min() > 0.99


@pytest.mark.parametrize(("length", "new"), [(1, "W"), (3, ""), (0, "WWHH")])
def test_patch_over_everything_is_the_exact_mutant_pass(toy_esm, encoder, length, new):
    wild_type = encoder.vocabulary.window_tokens(PROTEIN)
    mutant = encoder.vocabulary.window_tokens(PROTEIN[:20] + new + PROTEIN[20 + length :])
    patch = Patch(0, len(wild_type), tuple(mutant))
    encoded = encoder([PatchedWindow(wild_type, [patch])])
    with torch.no_grad():
        exact = toy_esm.transformers.esm(torch.tensor([mutant])).last_hidden_state[0]
    torch.testing.assert_close(
        encoded.last[encoded.pack.patch_rows[0][patch]], exact, atol=1e-4, rtol=0
    )


@pytest.mark.parametrize(("length", "new"), [(1, "W"), (5, "AH"), (2, "WWHHK")])
def test_narrow_patch_is_exact_in_one_layer(toy_esm, length, new):
    """A first layer's keys do not depend on context, so only a wrong position could differ."""
    encoder = Esm2Encoder(toy_esm.folder, CPU, "fp32")
    encoder._blocks, encoder._inner_layer = encoder._blocks[:1], 1
    patch = Patch(21, 21 + length, tuple(encoder.vocabulary.tokenize(new)))
    patched = encoder([PatchedWindow(encoder.vocabulary.window_tokens(PROTEIN), [patch])])
    exact = encoder(
        [
            PatchedWindow(
                encoder.vocabulary.window_tokens(PROTEIN[:20] + new + PROTEIN[20 + length :])
            )
        ]
    )
    torch.testing.assert_close(
        patched.last[patched.pack.patch_rows[0][patch]],
        exact.last[21 : 21 + len(new)],
        atol=1e-5,
        rtol=0,
    )


def test_patch_that_changes_nothing_gives_the_wild_type(encoder):
    tokens = encoder.vocabulary.window_tokens(PROTEIN)
    patch = Patch(10, 15, tuple(tokens[10:15]))
    encoded = encoder([PatchedWindow(tokens, [patch])])
    torch.testing.assert_close(
        encoded.last[encoded.pack.patch_rows[0][patch]], encoded.last[10:15], atol=1e-5, rtol=0
    )


@pytest.mark.parametrize("tiling", [LONG, SHORT], ids=str)
@pytest.mark.parametrize("length", [1, 254, 255, 381, 1022, 1023, 1788, 1789, 35_991])
def test_every_site_has_a_window_with_context(length, tiling):
    size, overlap = tiling
    for site in range(0, length + 1, 1 + length // 500):
        start = tiling.start(length, site)
        assert 0 <= start <= max(0, site - overlap // 2)
        assert min(length, site + overlap // 2) <= start + size <= max(length, size)


def test_only_a_missense_change_is_read_in_a_short_window():
    protein = random_protein(900).replace("W", "A")
    pairs = [edited(protein, 5, 1, "W"), edited(protein, 5, 100, ""), *stand_ins(protein)]
    jobs = {job.residues: job.pairs for job in window_jobs(pairs, SHORT)}
    assert jobs == {protein[:254]: pairs[:1], protein: pairs[1:]}


def test_any_edit_in_a_protein_of_titins_length(encoder):
    titin = random_protein(35_991)
    edits = [
        (1, 1, "U"),
        (18_000, 3000, ""),
        (35_990, 1, ""),
        (35_991, 0, "AA"),
        (20_000, 0, "W" * 600),
    ]
    features = extract(encoder, window_jobs(edited(titin, *edit) for edit in edits))
    assert features.scalars.shape == (5, SCALARS)
    assert features.site.shape == (5, SITE_VIEWS)
    assert features.scalars.isfinite().all()
    assert features.states.isfinite().all()


def test_columns_align_the_mutant_with_gaps(encoder):
    features = extract(
        encoder, window_jobs([edited(PROTEIN, 20, 2, ""), edited(PROTEIN, 20, 0, "WWW")])
    )
    assert (features.mutant == GAP).sum(dim=1).tolist() == [2, 0]
    assert (features.wild_type == GAP).sum(dim=1).tolist() == [0, 3]


def test_zero_shot_ratio_is_the_wild_type_marginal(encoder):
    features = extract(encoder, window_jobs([edited(PROTEIN, 7, 1, "W")]))
    log_probs = encoder([PatchedWindow(encoder.vocabulary.window_tokens(PROTEIN))]).log_probs[8]
    expected = log_probs[AMINO_ACIDS.index("W")] - log_probs[AMINO_ACIDS.index(PROTEIN[7])]
    assert features.likelihood_ratio.item() == pytest.approx(expected.item(), abs=1e-5)
