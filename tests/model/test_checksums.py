import hashlib
import json
import math
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest
import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file

from m2t_tool.digest import digest
from m2t_tool.errors import M2TError, NotANumber
from m2t_tool.inference.cache import Cache
from m2t_tool.model import backbones, saved
from m2t_tool.model.backbones import backbone_folder, bundled_folder
from m2t_tool.model.checksums import checksum
from m2t_tool.model.mutation2text import write_weights
from m2t_tool.model.pinned import BACKBONE_CHECKSUMS
from m2t_tool.model.presets import Backbone
from m2t_tool.model.saved import CARD, EXPLAINER, SCORER, SHIPPED, TREES, open_model, read_model
from m2t_tool.training import schedule
from m2t_tool.training.stages import save_model
from tests.conftest import run
from tests.training.test_training import train_explainer

REVISION = "a" * 40


def damage(path, how="zeroed"):
    content = path.read_bytes()
    kept = content[: len(content) * 4 // 5]
    path.write_bytes(kept.ljust(len(content), b"\0") if how == "zeroed" else kept)


def as_released(model):
    card = json.loads((model / CARD).read_text())
    del card["checksums"]
    released = json.loads(Path(__file__).with_name("small_format_1.json").read_text())
    card |= {key: released[key] for key in ("format_version", "calibration")}
    (model / TREES).unlink()
    (model / CARD).write_text(json.dumps(card, indent=2) + "\n")
    return card


def fill_with_nan(path, part):
    weights = load_file(path)
    save_file(
        {name: own * math.nan if part in name else own.clone() for name, own in weights.items()},
        path,
    )


@pytest.fixture(scope="module")
def downloaded(tmp_path_factory, toy_model):
    folder = tmp_path_factory.mktemp("downloaded") / "model"
    run("download", "--model", toy_model, "-o", folder)
    return folder


@pytest.fixture
def model(tmp_path, downloaded):
    return shutil.copytree(downloaded, tmp_path / "model")


@pytest.fixture
def explain(tmp_path, training_data, model):
    (tmp_path / "in.tsv").write_text("protein_id\tpos\twt\tmt\nP0\t2\tT\tW\n")
    files = ["--cache", tmp_path / "cache", "-o", tmp_path / "out.tsv", "--model", model]
    return "explain", tmp_path / "in.tsv", *training_data.stored[:2], *files


def in_backbone(model, role, name):
    return bundled_folder(getattr(read_model(model).architecture, role), model) / name


def test_checksums_are_the_standard_ones(tmp_path):
    (tmp_path / "file").write_bytes(b"123456789")
    assert checksum(tmp_path / "file", "crc32") == "crc32:cbf43926"
    by_git = subprocess.check_output(["git", "hash-object", tmp_path / "file"], text=True)
    assert checksum(tmp_path / "file", "git") == f"git:{by_git.strip()}"


@pytest.mark.parametrize("name", [card.parent.name for card in SHIPPED.glob(f"*/{CARD}")])
def test_shipped_models_list_every_file_and_pin_their_backbones(name):
    shipped = open_model(name)
    assert {part: shipped.checksums[part] for part in shipped.parts()} == {
        path.name: f"sha256:{hashlib.sha256(path.read_bytes()).hexdigest()}"
        for path in shipped.folder.iterdir()
        if path.name != CARD
    }
    for backbone in shipped.backbones:
        assert "model.safetensors" in BACKBONE_CHECKSUMS[backbone.revision]


@pytest.mark.parametrize("how", ["zeroed", "cut"])
@pytest.mark.parametrize(
    "place",
    [
        SCORER,
        EXPLAINER,
        *(f"encoder {name}" for name in ("model.safetensors", "config.json", "vocab.txt")),
        *(f"language_model {name}" for name in ("model.safetensors", "tokenizer.json")),
    ],
)
def test_damaged_file_is_named_and_nothing_from_it_is_kept(
    tmp_path, model, explain, fails, place, how
):
    path = in_backbone(model, *place.split()) if " " in place else model / place
    damage(path, how)
    line = fails(*explain)
    assert f"{path}: it is damaged" in line and "m2t download" in line
    assert not (tmp_path / "out.tsv").exists()
    kept = {folder.name.partition("-")[0] for folder in tmp_path.glob("cache/*/*")}
    assert kept == ({"scores"} if "language_model" in place else set())


def test_advice_mends_a_download_folder(model, explain, fails):
    path = in_backbone(model, "encoder", "vocab.txt")
    path.unlink()
    assert f"{path}: it is missing" in fails(*explain)
    shutil.rmtree(path.parent)
    run("download", "--model", model, "-o", model)
    run(*explain)


def test_damage_is_not_copied_on(tmp_path, model, toy_model, fails):
    damage(model / SCORER)
    assert "damaged" in fails("download", "--model", model, "-o", tmp_path / "copy")
    run("download", "--model", toy_model, "-o", model)
    assert (model / SCORER).read_bytes() == (toy_model / SCORER).read_bytes()


def test_cached_run_reads_no_backbone(explain, monkeypatch):
    run(*explain)
    monkeypatch.setattr(backbones, "verify", lambda path, *_: pytest.fail(f"{path} was read"))
    run(*explain)


@pytest.mark.parametrize("name", ["model.safetensors", "config.json"])
def test_backbone_in_the_hubs_cache_goes_by_its_blobs_names(tmp_path, toy_esm, monkeypatch, name):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    snapshot = tmp_path / "models--some--model" / "snapshots" / REVISION
    snapshot.mkdir(parents=True)
    for file in toy_esm.folder.iterdir():
        blob = checksum(file, "sha256" if file.suffix == ".safetensors" else "git").split(":")[1]
        (snapshot / file.name).symlink_to(shutil.copy(file, tmp_path / blob))
    assert backbone_folder(Backbone("some/model", REVISION)) == snapshot
    damage(snapshot / name)
    with pytest.raises(
        M2TError, match=f"{name}: it is damaged.*delete {(snapshot / name).resolve()}"
    ):
        backbone_folder(Backbone("some/model", REVISION))


def test_released_folder_opens_and_shares_the_cache(tmp_path, model, explain):
    run(*explain, "--thorough")
    card = as_released(model)
    del card["architecture"]["recipe"]
    weights = hashlib.sha256((model / SCORER).read_bytes()).hexdigest()
    released = digest(weights, json.dumps(card["architecture"], sort_keys=True))[:12]
    assert any(tmp_path.glob(f"cache/v2/scores-{released}-*"))
    run(*explain)
    first = (tmp_path / "out.tsv").read_text()
    assert len(list(tmp_path.glob("cache/v2/scores-*"))) == 1
    shutil.rmtree(tmp_path / "cache")
    run(*explain)
    assert (tmp_path / "out.tsv").read_text() == first


def test_released_folder_is_protected_by_pins(model, explain, fails, monkeypatch):
    as_released(model)
    path = in_backbone(model, "encoder", "model.safetensors")
    monkeypatch.setitem(BACKBONE_CHECKSUMS, "toy", {path.name: checksum(path, "crc32")})
    pins = {name: checksum(model / name, "sha256") for name in (SCORER, EXPLAINER)}
    monkeypatch.setitem(saved.MODEL_CHECKSUMS, checksum(model / CARD, "sha256"), pins)
    for file in (path, model / SCORER):
        damage(file)
        assert f"{file}: it is damaged" in fails(*explain)


def test_cut_backbone_without_checksums_is_one_line(model, explain, fails):
    as_released(model)
    damage(in_backbone(model, "encoder", "model.safetensors"), "cut")
    assert "damaged" in fails(*explain)


@pytest.mark.parametrize("part", ["encoder", SCORER, EXPLAINER])
def test_what_is_not_a_number_is_an_error_and_not_cached(tmp_path, model, explain, fails, part):
    as_released(model)
    path = in_backbone(model, part, "model.safetensors") if part == "encoder" else model / part
    fill_with_nan(path, "weight")
    assert "not a number" in fails(*explain)
    assert not any(tmp_path.glob("cache/*/texts*" if part == EXPLAINER else "cache/*/*"))


@pytest.mark.parametrize("value", [math.nan, math.inf])
def test_cached_value_that_is_not_a_number_is_replaced(tmp_path, value):
    cache = Cache(tmp_path)
    cache.write("scores", "MKT", {"1:M:A": [value, 1.0]})
    assert "1:M:A" not in cache.read("scores", "MKT")
    cache.write("scores", "MKT", {"1:M:A": [0.5, 1.0]})
    assert cache.read("scores", "MKT")["1:M:A"] == [0.5, 1.0]


def test_weights_that_are_not_numbers_are_not_saved(tmp_path):
    with pytest.raises(M2TError, match="not numbers"):
        write_weights({"overflows": torch.tensor([1e9])}, tmp_path / SCORER)


def test_part_of_any_format_is_listed_kept_and_verified(tmp_path, toy_model, training_data):
    parts = {name: (toy_model / name).read_bytes() for name in (SCORER, EXPLAINER, TREES)}
    cards = set()
    for text in (b"one", b"two"):
        save_model(
            replace(read_model(toy_model), folder=tmp_path / "a"), parts | {"notes.txt": text}
        )
        cards.add((tmp_path / "a" / CARD).read_text())
    assert len(cards) == 2
    train_explainer(training_data, tmp_path / "a", tmp_path / "b")
    run("download", "--model", tmp_path / "b", "-o", tmp_path / "c")
    assert read_model(tmp_path / "c").weights_file("notes.txt").read_bytes() == b"two"
    damage(tmp_path / "c" / "notes.txt")
    with pytest.raises(M2TError, match=r"notes\.txt: it is damaged"):
        read_model(tmp_path / "c").weights_file("notes.txt")


@pytest.fixture
def store(tmp_path, training_data):
    return shutil.copytree(training_data.folder / "features", tmp_path / "features")


@pytest.fixture
def train(tmp_path, training_data, store):
    data = ["--labels", training_data.labels, *training_data.stored[:2], "--features", store]
    return "train", "scorer", *data, "--preset", "toy", "--epochs", 1, "-o", tmp_path / "new"


@pytest.mark.parametrize("how", ["zeroed", "cut"])
def test_damaged_features_are_named(store, train, fails, how):
    for shard in store.glob("*/*"):
        damage(shard, how)
    line = fails(*train)
    assert str(store) in line and "damaged" in line and "m2t features" in line


def test_released_store_opens(store, train):
    for shard in store.glob("*/*"):
        with safe_open(shard, "pt") as opened:
            metadata = {key: opened.metadata()[key] for key in ("rows", "precision")}
        save_file({name: own.clone() for name, own in load_file(shard).items()}, shard, metadata)
    run(*train)


def test_features_that_are_not_numbers_are_not_stored(tmp_path, model, training_data, fails):
    as_released(model)
    fill_with_nan(in_backbone(model, "encoder", "model.safetensors"), "weight")
    stored = [*training_data.stored[:2], "--features", tmp_path / "store", "--model", model]
    assert str(NotANumber("a feature")) in fails("features", training_data.labels, *stored)
    assert not any(tmp_path.glob("store/*/*"))


def test_damaged_checkpoint_is_not_resumed(tmp_path):
    path = tmp_path / schedule.STATE
    torch.save([torch.ones(1000), {}, []], path)
    path.write_bytes(path.read_bytes().replace(b"\x80\x3f" + bytes(2), bytes(4), 1))
    with pytest.raises(M2TError, match="damaged"):
        schedule._resume(None, None, tmp_path)
