"""Encoder features on disk, in shards keyed by content, so that extraction can be resumed."""

import json
import re
from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter
from pathlib import Path

import torch
from isal import isal_zlib
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save

from m2t_tool.digest import digest
from m2t_tool.errors import NotANumber
from m2t_tool.files import staged_file
from m2t_tool.model.checksums import damaged
from m2t_tool.model.encoder.features import Features, concatenate
from m2t_tool.model.encoder.windows import LONG, stand_in
from m2t_tool.model.presets import FEATURES_VERSION, Backbone
from m2t_tool.variants.pair import ProteinPair

REMEDY = "delete it and run 'm2t features' again"


class FeatureStore:
    """One encoder's stored features.

    Every pair brings its window's overview along, so it also answers for the window's stand-in.
    """

    def __init__(self, root: Path, encoder: Backbone) -> None:
        # A commit names one encoder; a branch does so only with its repository.
        is_commit = re.fullmatch("[0-9a-f]{40}", encoder.revision)
        name = encoder.revision if is_commit else digest(encoder.repo, encoder.revision)
        self._folder = root / f"v{FEATURES_VERSION}-{name}"
        self._places: dict[str, tuple[Path, int]] = {}
        self._precisions: dict[Path, str] = {}
        self._unverified: dict[Path, dict[str, str]] = {}
        for shard in sorted(self._folder.glob("*.safetensors")):
            try:
                with safe_open(shard, "pt") as opened:
                    self._index(shard, opened.metadata())
            except (SafetensorError, KeyError, TypeError, ValueError) as error:
                raise damaged(shard, error, REMEDY) from None

    def __contains__(self, pair: ProteinPair) -> bool:
        return _key(pair) in self._places

    def precisions(self, pairs: Sequence[ProteinPair]) -> list[str]:
        return sorted({self._precisions[self._places[_key(pair)][0]] for pair in pairs})

    def add(self, pairs: Sequence[ProteinPair], features: Features, precision: str) -> None:
        if not features.is_finite():
            raise NotANumber("a feature")
        rows = {_key(pair): row for row, pair in enumerate(pairs)}
        shard = self._folder / f"{digest(*rows)}.safetensors"
        windows = {
            (pair.wild_type, LONG.start(len(pair.wild_type), pair.start)): row
            for row, pair in enumerate(pairs)
        }
        rows |= {_key(stand_in(*window)): row for window, row in windows.items()}
        metadata = {"rows": json.dumps(rows), "precision": precision}
        tensors = {name: tensor.cpu().contiguous() for name, tensor in features.tensors().items()}
        metadata["checksum"] = _checksum(tensors, metadata)
        with staged_file(shard) as temporary:
            temporary.write_bytes(save(tensors, metadata))
        self._index(shard, metadata)

    def load(self, pairs: Sequence[ProteinPair]) -> Features:
        """The features of `pairs`, in their order."""
        places = [self._places[_key(pair)] for pair in pairs]
        order = sorted(range(len(places)), key=lambda index: places[index][0].name)
        parts = [
            self._read(shard).select(torch.tensor([row for _, row in own]))
            for shard, own in groupby((places[index] for index in order), key=itemgetter(0))
        ]
        return concatenate(parts).reordered(torch.tensor(order).argsort())

    def _read(self, shard: Path) -> Features:
        """A shard is verified when it is first read. Early ones have no checksum."""
        tensors = load_file(shard)
        if metadata := self._unverified.get(shard):
            if "checksum" in metadata and metadata["checksum"] != _checksum(tensors, metadata):
                raise damaged(shard, "its checksum is wrong", REMEDY)
            if not Features(**tensors).is_finite():
                raise damaged(shard, "a feature is not a number", REMEDY)
            del self._unverified[shard]
        return Features(**tensors)

    def _index(self, shard: Path, metadata: dict[str, str]) -> None:
        self._unverified[shard] = metadata
        self._precisions[shard] = metadata["precision"]
        self._places |= {key: (shard, row) for key, row in json.loads(metadata["rows"]).items()}


def _checksum(tensors: dict[str, torch.Tensor], metadata: dict[str, str]) -> str:
    crc = isal_zlib.crc32(f"{metadata['rows']}{metadata['precision']}".encode())
    for name, tensor in sorted(tensors.items()):
        crc = isal_zlib.crc32(f"{name}{list(tensor.shape)}".encode(), crc)
        crc = isal_zlib.crc32(tensor.flatten().view(torch.uint8).numpy().data, crc)
    return f"crc32:{crc:08x}"


def _key(pair: ProteinPair) -> str:
    return digest(pair.wild_type, str(pair.pos), pair.wt, pair.mt, pair.kind)
