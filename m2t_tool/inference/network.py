"""The network's outputs and texts, from the cache. It is loaded only when the cache lacks something."""

import logging
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any

from tqdm import tqdm

from m2t_tool.digest import digest
from m2t_tool.inference.cache import Cache, Place
from m2t_tool.model.encoder.windows import LONG, Tiling
from m2t_tool.model.saved import EXPLAINER, SCORER, SavedModel
from m2t_tool.model.text.prompt import Answer, Request
from m2t_tool.progress import progress
from m2t_tool.variants.pair import ProteinPair

if TYPE_CHECKING:
    from m2t_tool.inference.runner import Runner

Outputs = dict[ProteinPair, list[float]]

log = logging.getLogger(__name__)


class CachedNetwork:
    """`tiling` is for missense changes. Each has its own part of the cache."""

    def __init__(
        self,
        saved: SavedModel,
        cache: Cache,
        device: str,
        precision: str,
        threads: int | None,
        tiling: Tiling,
    ) -> None:
        self.tiling = tiling
        self._saved, self._cache, self._precision = saved, cache, precision
        self._hardware = (device, precision, threads)
        self._lacking: set[ProteinPair] | None = None
        if saved.network and device.startswith("cuda"):
            self.runner.forget()  # Asking for a GPU that is not there fails, cached or not.

    @cached_property
    def runner(self) -> Runner:
        from m2t_tool.inference.runner import Runner

        runner = Runner(self._saved, *self._hardware, self.tiling)
        hardware = runner.model.hardware
        log.info(
            "Running the model %s on %s in %s",
            self._saved.name,
            hardware.device,
            hardware.precision,
        )
        return runner

    def forget(self) -> None:
        """Drop the features that were kept for texts."""
        if "runner" in vars(self):
            self.runner.forget()

    @contextmanager
    def writing_nothing(self) -> Iterator[set[ProteinPair]]:
        """Meanwhile a text that the cache lacks is empty, and its change is added to the set."""
        self._lacking = set()
        try:
            yield self._lacking
        finally:
            self._lacking = None

    def cached_outputs(self, sites: Sequence[ProteinPair]) -> Outputs:
        if not sites:
            return {}
        return self._cache.find(self._score_space, self._precision, _places(sites))

    def new_outputs(self, sites: Sequence[ProteinPair], bar: tqdm[Any]) -> Outputs:
        if not sites:
            return {}
        return self._computed(self._score_space, _places(sites), self.runner.score, bar)

    def texts(self, requests: Sequence[Request]) -> dict[Request, Answer]:
        # The language model reads the score, which with trees no longer follows from the edit alone.
        has_trees = bool(self._saved.calibration.combined)
        places = {
            one: (
                one.pair.wild_type,
                digest(
                    _edit_key(one.pair),
                    one.prompt.context,
                    one.prompt.query,
                    *[str(one.score)] * has_trees,
                ),
            )
            for one in requests
        }
        found = self._cache.find(self._text_space, self._precision, places)
        if missing := {one: place for one, place in places.items() if one not in found}:
            found |= self._new_texts(missing)
        # An entry may be a bare text, with no directions.
        return {
            one: Answer(own) if isinstance(own, str) else Answer(*own) for one, own in found.items()
        }

    @cached_property
    def _scorer(self) -> str:
        # A network that reads long windows keeps the name under which it was first cached.
        windows = "" if self.tiling == LONG else "-{}-{}".format(*self.tiling)
        return f"{self._saved.fingerprint(SCORER)}{windows}"

    @cached_property
    def _score_space(self) -> str:
        return f"scores-{self._scorer}"

    @cached_property
    def _text_space(self) -> str:
        return f"texts-{self._scorer}-{self._saved.fingerprint(EXPLAINER)}"

    def _new_texts(self, places: dict[Request, Place]) -> dict[Request, Any]:
        if self._lacking is not None:
            self._lacking |= {request.pair for request in places}
            return dict.fromkeys(places, "")
        with progress("Explaining", "changes", len(places)) as bar:
            return self._computed(self._text_space, places, self.runner.generate, bar)

    def _computed[Item: Hashable](
        self,
        namespace: str,
        places: dict[Item, Place],
        compute: Callable[[list[Item]], Iterator[dict[Item, Any]]],
        bar: tqdm[Any],
    ) -> dict[Item, Any]:
        """Stored a batch at a time, so that a run which is killed keeps what it has done."""
        found: dict[Item, Any] = {}
        for batch in compute(list(places)):
            values = {places[item]: value for item, value in batch.items()}
            self._cache.store(namespace, self.runner.model.hardware.precision, values)
            found |= batch
            bar.update(len(batch))
        return found


def _places(sites: Sequence[ProteinPair]) -> dict[ProteinPair, Place]:
    return {site: (site.wild_type, _edit_key(site)) for site in sites}


def _edit_key(pair: ProteinPair) -> str:
    return f"{pair.pos}:{pair.wt}:{pair.mt}"
