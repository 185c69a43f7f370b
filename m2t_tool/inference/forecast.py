"""Say how long the network will take, before it starts."""

import logging
from collections.abc import Sequence
from time import perf_counter

import torch

from m2t_tool.inference.runner import Runner
from m2t_tool.model.encoder.extraction import window_jobs
from m2t_tool.model.hardware import Hardware
from m2t_tool.model.precision import linear
from m2t_tool.variants.pair import ProteinPair

# An encoder's weights follow from its width, since the wider ones are as much deeper.
WEIGHTS_PER_CUBE = 0.31
# Those of the shipped presets' language model, and of the papers'.
SMALL_WEIGHTS, LARGE_WEIGHTS = 135e6, 8e9
# Attention and the layers around the matrix products take about as long as so many more weights.
OVERHEAD_WEIGHTS = 60e6
# A text costs as much as a prompt of this length, its slower new tokens included.
TOKENS_PER_TEXT = 250
PROBE_TOKENS, PROBE_WIDTH = 512, 1280
WORTH_SAYING, LONG = 30, 600

log = logging.getLogger(__name__)


def announce(
    runner: Runner, sites: Sequence[ProteinPair], texts: int, faster: Sequence[str]
) -> None:
    """`sites` are yet to be encoded. `faster` are the choices that this run has not made."""
    architecture, hardware = runner.model.saved.architecture, runner.model.hardware
    if hardware.device.type != "cpu":
        return
    tokens = sum(job.cost for job in window_jobs(sites, runner.tiling))
    encoder = WEIGHTS_PER_CUBE * architecture.encoder_width**3 + OVERHEAD_WEIGHTS
    language_model = (LARGE_WEIGHTS if architecture.recipe else SMALL_WEIGHTS) + OVERHEAD_WEIGHTS
    work = tokens * encoder + texts * TOKENS_PER_TEXT * language_model
    if (seconds := work / _pace(hardware)) < WORTH_SAYING:
        return
    minutes = max(1, round(seconds / 60))
    duration = f"{minutes / 60:.1f} hours" if minutes > 90 else f"{minutes} min"
    and_texts = f", and about {texts} to explain" if texts else ""
    log.info("Changes to encode: %d%s. That takes about %s here.", len(sites), and_texts, duration)
    if seconds > LONG:
        log.info("Faster: %s", "; ".join(faster))


def _pace(hardware: Hardware) -> float:
    """How many weights times tokens the processor multiplies in a second."""
    layer = linear(
        torch.ones(PROBE_WIDTH, PROBE_WIDTH), torch.ones(PROBE_WIDTH), hardware.precision
    )
    inputs, times = torch.ones(PROBE_TOKENS, PROBE_WIDTH), []
    for _ in range(5):
        start = perf_counter()
        layer(inputs)
        times.append(perf_counter() - start)
    return PROBE_TOKENS * PROBE_WIDTH**2 / sorted(times)[2]
