"""Run the network to score pairs and to write texts.

This is the only module of `inference` that imports torch.
"""

from collections.abc import Iterator, Sequence

import torch

from m2t_tool.errors import M2TError, NotANumber
from m2t_tool.model.backbones import backbone_folder, bundled_folder
from m2t_tool.model.encoder.batching import Batcher
from m2t_tool.model.encoder.extraction import window_jobs
from m2t_tool.model.encoder.features import Features, concatenate
from m2t_tool.model.encoder.onnx import GRAPH, OnnxEncoder
from m2t_tool.model.encoder.windows import LONG, Tiling, stand_ins
from m2t_tool.model.hardware import set_up
from m2t_tool.model.mutation2text import Mutation2Text
from m2t_tool.model.saved import SavedModel
from m2t_tool.model.text.batching import PromptBatcher
from m2t_tool.model.text.prompt import Answer, Request
from m2t_tool.model.text.queries import Queries
from m2t_tool.progress import progress
from m2t_tool.variants.pair import ProteinPair


class Runner:
    """Features are kept from scoring until `forget`, so explaining does not encode a pair again.

    `tiling` is for missense changes.
    """

    def __init__(
        self,
        saved: SavedModel,
        device: str,
        precision: str,
        threads: int | None,
        tiling: Tiling = LONG,
    ) -> None:
        self.tiling = tiling
        self.model = _load(saved, device, precision, threads)
        self._batcher = Batcher(self.model.hardware.batch_tokens)
        self._prompt_batcher = PromptBatcher(self.model.hardware.device)
        self._encoded: dict[ProteinPair, tuple[Features, int]] = {}

    def score(self, pairs: Sequence[ProteinPair]) -> Iterator[dict[ProteinPair, list[float]]]:
        """Each batch's logits, likelihood ratios and entropies."""

        def scored(batch: list[ProteinPair], features: Features) -> dict[ProteinPair, list[float]]:
            masked = (features.masked_ratio.tolist(), features.masked_entropy.tolist())
            values = zip(self.model.scorer.logits(features), *masked, strict=True)
            self._keep(batch, features)
            return {pair: list(value) for pair, value in zip(batch, values, strict=True)}

        return self._batcher.run(self.model.encoder, window_jobs(pairs, self.tiling), scored)

    def generate(self, requests: Sequence[Request]) -> Iterator[dict[Request, Answer]]:
        """Each batch's answers."""
        self._prepare(requests)
        yield from self._prompt_batcher.run(
            requests, lambda batch: self.model.explainer.answers(self._queries(batch))
        )

    def forget(self) -> None:
        self._encoded.clear()

    def _prepare(self, requests: Sequence[Request]) -> None:
        needed = dict.fromkeys(pair for request in requests for pair in _pairs(request))
        unseen = [pair for pair in needed if pair not in self._encoded]
        if not unseen:
            return
        with progress("Encoding", "changes", len(unseen)) as bar:
            jobs = window_jobs(unseen, self.tiling)
            for count in self._batcher.run(self.model.encoder, jobs, self._keep):
                bar.update(count)

    def _queries(self, requests: Sequence[Request]) -> Queries:
        parts = []
        for request in requests:
            rows = (self._encoded[pair] for pair in _pairs(request))
            own = concatenate([batch.select(torch.tensor([row])) for batch, row in rows])
            parts.append(own if request.prompt.change else own.whole_protein())
        return Queries.of(requests, concatenate(parts))

    def _keep(self, pairs: list[ProteinPair], features: Features) -> int:
        if not features.is_finite():
            raise NotANumber("a feature")
        self._encoded |= {pair: (features, row) for row, pair in enumerate(pairs)}
        return len(pairs)


def _load(saved: SavedModel, device: str, precision: str, threads: int | None) -> Mutation2Text:
    """A folder from `m2t export` runs its encoder in onnxruntime, and all else on the CPU."""
    folder = bundled_folder(saved.architecture.encoder, saved.folder)
    if not (folder / GRAPH).is_file():
        return Mutation2Text(saved, set_up(device, precision, threads))
    if precision not in ("auto", "fp32"):
        raise M2TError(f"{saved.folder} is an ONNX export, which runs in fp32, not {precision}")
    model = Mutation2Text(saved, set_up("cpu", "fp32", threads))
    model.encoder = OnnxEncoder(
        backbone_folder(saved.architecture.encoder, saved.folder), device, threads
    )
    return model


def _pairs(request: Request) -> list[ProteinPair]:
    return [request.pair] if request.prompt.change else stand_ins(request.pair.wild_type)
