"""What can be checked of the Galaxy tools, the Nextflow module and the recipes without their hosts."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from m2t_tool import __version__
from tests.conftest import PATIENT, run
from tests.genes import read_rows
from tests.nextflow_task import MODULE, SOURCE, declared_outputs, prepare_task, written

ROOT = Path(__file__).parents[1]
DATA = ROOT / "galaxy/tools/m2t/test-data"
RECIPE = yaml.safe_load((ROOT / "containers/conda/recipe.yaml").read_text())


def shell(command, folder):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        command, cwd=folder, env=os.environ | {"PATH": path}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done


def pins(path):
    found = re.findall(r"^([\w.-]+)==?([^=\s]+)", (ROOT / path).read_text(), re.M)
    return {canonicalize_name(name): version for name, version in found}


def test_every_wrapper_names_this_version():
    assert RECIPE["package"]["version"] == __version__
    assert f'"@TOOL_VERSION@">{__version__}<' in (DATA.parent / "macros.xml").read_text()
    assert f"::m2t-tool={__version__}\n" in (MODULE / "environment.yml").read_text()
    (command,) = re.findall(r'eval\("(.*?)"\)', SOURCE)
    assert shell(["sh", "-c", command], ROOT).stdout == f"{__version__}\n"


def test_the_conda_recipe_has_the_packages_dependencies():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    wanted = project["dependencies"]
    listed = (re.sub("^py(thon-|(?=torch))", "", line) for line in RECIPE["requirements"]["run"])
    assert set(map(Requirement, listed)) == set(
        map(Requirement, [*wanted, f"python{project['requires-python']}"])
    )


def test_the_images_pins_agree_with_the_tested_ones():
    tested, added = pins("constraints.txt"), pins("containers/constraints.txt")
    assert tested | added == added | tested
    conda = pins("containers/conda-packages.txt")
    assert conda["python"].startswith(f"{(ROOT / '.python-version').read_text().strip()}.")
    assert f'"{conda["weasyprint"]}">weasyprint<' in (DATA.parent / "m2t_annotate.xml").read_text()


def test_galaxys_test_reference_reads_like_a_new_one(tmp_path):
    """If this fails, make it again with the command in its folder's README."""
    sources = ["--fasta", DATA / "chrM.fasta.gz", "--annotation", DATA / "chrM.gff3"]
    run("reference", *sources, "--context", DATA / "context.tsv", "-o", tmp_path / "new")
    tables = []
    for reference in (DATA / "chrM", tmp_path / "new"):
        run("pairs", DATA / "patient.vcf", "-r", reference, "-o", tmp_path / "pairs.tsv")
        tables.append((tmp_path / "pairs.tsv").read_text().replace(str(reference.resolve()), ""))
    assert tables[0] == tables[1]
    assert "p.Leu156Arg" in tables[0]


def test_the_modules_script_takes_every_input_and_changes_none(tmp_path, toy_model):
    vcf = Path(shutil.copy(DATA / "family.vcf.gz", tmp_path / "case's trio.vcf.gz"))
    cache = tmp_path / "cache"
    options = ["--model", toy_model, "--cache", cache, "--explain", "none"]
    run("annotate", vcf, "-r", DATA / "chrM", *options, "-o", tmp_path / "direct.vcf.gz")
    cached = sorted(cache.rglob("*"))

    files = {"vcf": vcf, "ped": DATA / "family.ped", "reference": DATA / "chrM"}
    files |= {"transcripts": DATA / "transcripts.txt", "model": toy_model, "cache": cache}
    task = tmp_path / "task"
    done = shell(prepare_task(task, files, {"task.ext.args": "--explain none"}), task)

    assert written(task) == declared_outputs()
    assert (task / "case.vcf.gz").read_bytes() == (tmp_path / "direct.vcf.gz").read_bytes()
    # The pedigree makes it the child's report, and only the father has this variant.
    assert "Thr112Ala" not in (task / "case.html").read_text()
    assert "Running the model" not in done.stderr
    assert sorted(cache.rglob("*")) == cached


def test_the_module_takes_a_panel_and_the_patients_terms(tmp_path, example_reference):
    (tmp_path / "my panel.txt").write_text("OTC\n")
    files = {
        "vcf": PATIENT,
        "reference": example_reference,
        "genes": tmp_path / "my panel.txt",
    }
    task, settings = tmp_path / "task", {"task.ext.args": "--model quick"}
    shell(prepare_task(task, files, settings), task)
    assert {row["gene"] for row in read_rows(task / "case.tsv")} == {"OTC"}
    prepare_task(tmp_path / "other", files | {"hpo": tmp_path / "case.json"})
    assert "--hpo hpo/case.json " in (tmp_path / "other/.command.sh").read_text()


@pytest.mark.parametrize(("accelerator", "device"), [(None, "cpu"), (1, "cuda")])
def test_the_module_asks_for_the_gpu_it_was_given_and_keeps_no_cache(tmp_path, accelerator, device):
    files = {"vcf": DATA / "patient.vcf", "reference": DATA / "chrM"}
    prepare_task(tmp_path / "task", files, {"task.accelerator": accelerator})
    script = (tmp_path / "task/.command.sh").read_text()
    assert f"--device {device} " in script
    assert "--no-cache" in script


def test_the_modules_stub_writes_every_output(tmp_path):
    task = tmp_path / "task"
    shell(prepare_task(task, {}, {"task.ext.prefix": "my case"}, "stub"), task)
    assert written(task) == declared_outputs("my case")
    assert len(written(task)) == 4


def test_the_modules_metadata_describes_its_channels():
    meta = yaml.safe_load((MODULE / "meta.yml").read_text())
    inputs = SOURCE.partition("input:")[2].partition("output:")[0].strip().splitlines()
    assert [[name for item in channel for name in item] for channel in meta["input"]] == [
        re.findall(r"(?:val|path)\((\w+)", line) for line in inputs
    ]
    outputs = re.findall(r'(?:path|eval)\("(.*?)"\),.*emit: (\w+)', SOURCE)
    assert [(*channel[-1], name) for name, (channel,) in meta["output"].items()] == outputs


def test_dockers_builder_gets_every_file_that_the_install_reads():
    script = (ROOT / "containers/install").read_text()
    read = set(re.findall(r"\$here/\.\./([\w./-]+)", script)) - {"build/lib"}
    let_through = (ROOT / "containers/Dockerfile.dockerignore").read_text().splitlines()
    assert ".python-version" in read
    assert {f"!{name}" for name in read} <= set(let_through)
