"""Extract features batch after batch, keeping a GPU busy and within its memory."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import torch

from m2t_tool.errors import M2TError
from m2t_tool.model.encoder.extraction import Extraction, WindowJob, batches
from m2t_tool.model.encoder.features import Features
from m2t_tool.model.encoder.protocol import ProteinEncoder
from m2t_tool.model.hardware import TOO_LITTLE_MEMORY
from m2t_tool.variants.pair import ProteinPair

log = logging.getLogger(__name__)


class Batcher:
    """`tokens` is the size of a batch. It halves for good whenever the GPU's memory runs out."""

    def __init__(self, tokens: int) -> None:
        self.tokens = tokens

    def run[Result](
        self,
        encoder: ProteinEncoder,
        jobs: Sequence[WindowJob],
        read: Callable[[list[ProteinPair], Features], Result],
    ) -> Iterator[Result]:
        """A GPU starts on the next batch before a result is handed out, so storing it costs no time."""
        rest, ready = list(jobs), list[Result]()
        extraction: Extraction | None
        while rest:
            batch = next(batches(rest, self.tokens))
            pairs = [pair for job in batch for pair in job.pairs]
            try:
                extraction = Extraction(encoder, batch)
                while ready:
                    yield ready.pop()
                ready.append(read(pairs, extraction.features()))
            except torch.OutOfMemoryError:
                rest[: len(batch)] = self._smaller(batch)
            else:
                del rest[: len(batch)]
            extraction = None  # Its states must not take up memory beside the next batch's.
            if ready and not (rest and works_ahead(encoder)):
                yield ready.pop()

    def _smaller(self, batch: list[WindowJob]) -> list[WindowJob]:
        if len(batch) == 1:
            (job,), half = batch, len(batch[0].pairs) // 2
            if not half:
                raise M2TError(TOO_LITTLE_MEMORY)
            parts = job.pairs[:half], job.pairs[half:]
            self.tokens = min(self.tokens, job.cost - 1)
            return [replace(job, pairs=pairs) for pairs in parts]
        self.tokens = sum(job.cost for job in batch) // 2
        log.info("The GPU ran out of memory; going on with batches of %d tokens", self.tokens)
        return batch


def works_ahead(encoder: ProteinEncoder) -> bool:
    return encoder.device.type == "cuda"
