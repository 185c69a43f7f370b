"""Options that several commands share."""

import argparse
import re
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from m2t_tool.errors import M2TError
from m2t_tool.model.presets import PRESETS, Ablation

if TYPE_CHECKING:
    from m2t_tool.datasets.examples import Corpus
    from m2t_tool.inference.predictor import Predictor
    from m2t_tool.model.mutation2text import Mutation2Text
    from m2t_tool.reference.folder import Reference
    from m2t_tool.training.store import FeatureStore

WRITE_PATIENT_DATA = ("pairs", "shard", "annotate", "score", "explain", "ask", "precompute")


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number above 0")
    return int(text)


def shard_number(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"(\d{1,5})(?:/|-of-)(\d{1,5})", text)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise argparse.ArgumentTypeError(f"'{text}' is not I/N, with I from 1 to N")
    return int(found[1]), int(found[2])


def device_name(text: str) -> str:
    if not re.fullmatch(r"auto|cpu|cuda(:(0|[1-9]\d?))?", text):
        raise argparse.ArgumentTypeError(f"'{text}' is not auto, cpu, cuda or cuda:N")
    return text


def by_name(paths: list[Path]) -> dict[str, Path]:
    """Results call a file by its name up to the first dot."""
    named = {path.name.partition(".")[0]: path for path in paths}
    if lost := [path for path in paths if path not in named.values()]:
        raise M2TError(f"{lost[0]} has the name of another file given; rename one")
    return named


def add_subcommands(
    parser: argparse.ArgumentParser, names: Iterable[str], metavar: str, key: str, prefix: str = ""
) -> None:
    """Each is the module `cli/{prefix}{name}.py`, and its `run` becomes the option `key`."""
    subparsers = parser.add_subparsers(required=True, metavar=metavar)
    for name in names:
        module = import_module(f"m2t_tool.cli.{prefix}{name}")
        subparser = subparsers.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.add_arguments(subparser)
        if prefix + name in WRITE_PATIENT_DATA:
            subparser.add_argument(
                "--group-access",
                action="store_true",
                help="let the folder's group read the outputs and a new cache (default: only you)",
            )
        subparser.set_defaults(**{key: module.run})


def add_steps(parser: argparse.ArgumentParser, command: str, *steps: str) -> None:
    add_subcommands(parser, steps, "STEP", "step", f"{command}_")


def add_output(parser: argparse.ArgumentParser, metavar: str, description: str) -> None:
    parser.add_argument(
        "-o", "--output", type=Path, required=True, metavar=metavar, help=description
    )


def add_hardware(parser: argparse.ArgumentParser, *precisions: str) -> None:
    parser.add_argument(
        "--device", type=device_name, default="auto", help="auto, cpu, cuda or cuda:N"
    )
    parser.add_argument("--threads", type=positive, help="CPU threads (default: all cores)")
    if precisions:
        parser.add_argument(
            "--precision",
            choices=("auto", *precisions),
            default="auto",
            help="of the backbones; auto is bf16 where the hardware has it, else fp32",
        )


def add_preset(parser: argparse.ArgumentParser) -> None:
    description = f"{', '.join(PRESETS)}, quick, or a JSON file that changes one (default: base)"
    parser.add_argument("--preset", default="base", metavar="NAME|FILE", help=description)


def add_training_data(parser: argparse.ArgumentParser, needs_features: bool = True) -> None:
    parser.add_argument(
        "--proteins", type=Path, metavar="FASTA", help="the proteins that are named"
    )
    parser.add_argument(
        "-r",
        "--reference",
        type=Path,
        metavar="REF",
        help="for genes, c. names, orthologues and structures",
    )
    parser.add_argument(
        "--features", type=Path, required=needs_features, metavar="DIR", help="feature store"
    )
    parser.add_argument("--context", type=Path, metavar="TSV", help="facts on the proteins")


def add_split(parser: argparse.ArgumentParser, default: str) -> None:
    parser.add_argument(
        "--split",
        choices=["train", "valid", "test"],
        action="append",
        default=[],
        help=f"only these rows (default: {default}); may be repeated",
    )


def add_ablations(parser: argparse._ActionsContainer) -> None:
    parser.add_argument(
        "--ablation",
        type=Ablation,
        choices=list(Ablation),
        action="append",
        default=[],
        help="leave a part of the network out; may be repeated",
    )


def open_corpus(options: argparse.Namespace) -> Corpus:
    from m2t_tool.datasets.examples import Corpus
    from m2t_tool.reference.folder import Reference

    reference = Reference(options.reference) if options.reference else None
    return Corpus(options.proteins, options.context, reference)


def open_stored(options: argparse.Namespace) -> tuple[Mutation2Text, Corpus, FeatureStore]:
    """A model, with the proteins and the stored features that it is to be run on."""
    from m2t_tool.model.hardware import set_up
    from m2t_tool.model.mutation2text import Mutation2Text
    from m2t_tool.model.saved import open_model
    from m2t_tool.training.store import FeatureStore

    saved = open_model(options.model)
    hardware = set_up(options.device, getattr(options, "precision", "fp32"), options.threads)
    return (
        Mutation2Text(saved, hardware),
        open_corpus(options),
        FeatureStore(options.features, saved.architecture.encoder),
    )


def add_vcf_input(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("vcf", type=Path, metavar="IN.vcf", help="VCF or BCF; - for standard input")
    parser.add_argument("-r", "--reference", type=Path, required=True, metavar="REF")
    parser.add_argument(
        "--all-transcripts", action="store_true", help="not only each gene's chosen one"
    )
    add_transcript_list(parser)


def add_transcript_list(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--transcripts", type=Path, metavar="FILE", help="your lab's transcript IDs"
    )


def add_lookup(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--proteins", type=Path, metavar="FASTA", help="the proteins that are named"
    )
    parser.add_argument(
        "-r", "--reference", type=Path, metavar="REF", help="for genes, c. names and context"
    )
    add_transcript_list(parser)


def open_reference(options: argparse.Namespace) -> Reference:
    from m2t_tool.reference.choice import read_transcript_list
    from m2t_tool.reference.folder import Reference

    preferred = read_transcript_list(options.transcripts) if options.transcripts else []
    return Reference(options.reference, getattr(options, "all_transcripts", False), preferred)


def add_model(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model",
        default="base",
        metavar="NAME|DIR",
        help="base (the default), small, quick or a folder",
    )


def add_inference(parser: argparse.ArgumentParser) -> None:
    add_model(parser)
    add_hardware(parser, "fp32", "bf16")
    parser.add_argument(
        "--thorough",
        action="store_true",
        help="the encoder reads every change, and more of the protein around it",
    )
    cache = parser.add_mutually_exclusive_group()
    cache.add_argument("--cache", type=Path, metavar="DIR", help="default: ~/.cache/m2t")
    cache.add_argument("--no-cache", action="store_true", help="neither read nor write a cache")
    parser.add_argument(
        "--cache-read-only", action="store_true", help="read the cache, and add nothing to it"
    )


def open_predictor(options: argparse.Namespace, reference: Reference | None = None) -> Predictor:
    from m2t_tool.inference.cache import Cache, default_cache_folder
    from m2t_tool.inference.predictor import Predictor
    from m2t_tool.model.saved import open_model

    folder = None if options.no_cache else options.cache or default_cache_folder()
    cache = Cache(folder, options.cache_read_only)
    return Predictor(
        open_model(options.model),
        cache,
        options.device,
        options.precision,
        options.threads,
        reference,
        options.thorough,
    )
