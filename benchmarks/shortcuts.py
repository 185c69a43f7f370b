"""What shorter windows, or fewer layers of the encoder, cost the score on labels of `valid`.

Usage: python -m benchmarks.shortcuts DATA REF [--model NAME] [--windows N] [--precision P]
"""

import argparse
from functools import partial
from pathlib import Path
from random import Random
from unittest.mock import patch

import numpy as np

from m2t_tool.datasets.examples import Corpus
from m2t_tool.inference.runner import Runner
from m2t_tool.model.encoder.extraction import window_jobs
from m2t_tool.model.encoder.windows import LONG, SHORT, Tiling
from m2t_tool.model.feature_model import FeatureModel
from m2t_tool.model.saved import open_model
from m2t_tool.reference.folder import Reference
from m2t_tool.training.metrics import aurocs
from m2t_tool.variants.pair import Kind

MOST_IN_A_WINDOW = 30


def tiled(tiling, runner):
    return patch.object(runner, "tiling", tiling)


def shallower(share, runner):
    """The layers that go are those before the last, which the likelihoods are read from."""
    encoder = runner.model.encoder
    *blocks, last = encoder._blocks
    kept = round((1 - share) * encoder.depth)
    inner = min(encoder._inner_layer, kept - 1)
    return patch.multiple(encoder, _blocks=[*blocks[: kept - 1], last], _inner_layer=inner)


WAYS = {
    "Windows of 1,022": partial(tiled, LONG),
    "Windows of 254": partial(tiled, SHORT),
    "Windows of 510": partial(tiled, Tiling(510, 192)),
    "A sixth fewer layers": partial(shallower, 1 / 6),
}


def compare(data, reference, model, precision, count):
    saved, examples = open_model(model), _labelled(data, count)
    calibration, trees = saved.calibration, FeatureModel(saved, Reference(reference))
    pairs = [one.pair for one in examples]
    logits = trees.logits(pairs, trees.sources(pair.wild_type for pair in pairs))
    both = list(zip(pairs, logits, strict=True))
    read = [pair for pair, own in both if not calibration.is_surely_benign(pair, own)]
    print(f"{len(pairs):,} labels on {len({one.wild_type for one in pairs})} proteins")
    print("| Encoder | AUROC | Difference, with its 95% interval | Same class |")
    runner, first = Runner(saved, "auto", precision, None), None
    for name, way in WAYS.items():
        with way(runner):
            network = {pair: own[0] for step in runner.score(read) for pair, own in step.items()}
        runner.forget()
        scores, classes = [], []
        for pair, alone in both:
            own = alone._replace(network=network.get(pair))
            scores.append(calibration.of(own).inframe_score(pair, own))
            classes.append(calibration.of(own).classify(scores[-1], own.sources))
        areas = aurocs(examples, np.array(scores))
        first = first or (areas, np.array(classes))
        gap, *resampled = areas - first[0]
        low, high = np.quantile(resampled, [0.025, 0.975])
        print(
            f"| {name} | {areas[0]:.4f} | {gap:+.4f} ({low:+.4f} to {high:+.4f})"
            f" | {np.mean(first[1] == classes):.1%} |",
            flush=True,
        )


def _labelled(data, count):
    """From the windows with the most labels, so long proteins are no rarer than among all labels."""
    corpus, chance = Corpus(data / "proteins.fasta.gz"), Random(0)
    examples = corpus.examples(data / "labels/variants.tsv.gz", splits=["valid"])
    by_pair = {one.pair: one for one in examples if one.pair.kind is Kind.MISSENSE}
    jobs = sorted(window_jobs(by_pair), key=lambda job: -len(job.pairs))[:count]
    shuffled = (chance.sample(job.pairs, len(job.pairs)) for job in jobs)
    return [by_pair[pair] for pairs in shuffled for pair in pairs[:MOST_IN_A_WINDOW]]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("reference", type=Path, metavar="REF")
    parser.add_argument("--model", default="base", metavar="NAME|DIR")
    parser.add_argument("--precision", default="auto", choices=["auto", "fp32", "bf16", "int8"])
    parser.add_argument("--windows", dest="count", type=int, default=150, metavar="N")
    compare(**vars(parser.parse_args()))
