"""A model's scores of labelled changes: whole, without each source, and part by part."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from m2t_tool.datasets.examples import Example
from m2t_tool.errors import M2TError
from m2t_tool.model.feature_model import FeatureModel
from m2t_tool.model.hardware import Hardware
from m2t_tool.model.mutation2text import Mutation2Text
from m2t_tool.model.saved import SavedModel
from m2t_tool.model.scorer.calibration import Calibration
from m2t_tool.model.scorer.combination import Logits, with_network
from m2t_tool.reference.folder import Reference
from m2t_tool.training.store import FeatureStore
from m2t_tool.training.trees import HIDDEN_SETS, TreeData
from m2t_tool.variants.pair import ProteinPair

OURS = "m2t"

Scores = dict[str, list[float]]


class Measured:
    """`features` is the store of the model's encoder, if it has one."""

    def __init__(
        self,
        saved: SavedModel,
        features: Path | None,
        reference: Reference | None,
        hardware: Hardware,
    ) -> None:
        if saved.network and not features:
            raise M2TError("give --features, the store that 'm2t features' filled")
        self.saved, self._hardware = saved, hardware
        self._store = (
            FeatureStore(features, saved.network.encoder) if features and saved.network else None
        )
        self._feature_model = FeatureModel(saved, reference)

    def can_score(self, example: Example) -> bool:
        return self._store is None or example.pair in self._store

    def inframe(self, examples: Sequence[Example]) -> tuple[Scores, dict[str, list[Logits]]]:
        """Each predictor's scores, and for each of ours the logits that they came from."""
        pairs, calibration = [example.pair for example in examples], self.saved.calibration
        network: Sequence[float | None] = [None] * len(pairs)
        ours: Scores = {}
        parts: Scores = {}
        used: dict[str, list[Logits]] = {}
        if self._store:
            features = self._store.load(pairs)
            network = logits = Mutation2Text(self.saved, self._hardware).scorer.logits(features)
            ours[OURS] = parts["network_alone"] = list(
                map(calibration.network_score, pairs, logits, strict=True)
            )
            used[OURS] = list(map(Logits, logits))
            parts["zero_shot"] = (-features.likelihood_ratio).tolist()
            parts["zero_shot_masked"] = (-features.masked_ratio).tolist()
        if forest := self._feature_model.forest:
            stores = self._feature_model.stores
            data = TreeData.of(examples, stores)
            for hidden in (own for own in HIDDEN_SETS if stores.keys() >= set(own)):
                name = f"{OURS}_without_{'_'.join(hidden)}" if hidden else OURS
                view = with_network(data.without(hidden).logits(forest), network)
                if calibration.without_encoder and not hidden:
                    parts["thorough"] = list(
                        map(calibration.inframe_score, pairs, view, strict=True)
                    )
                used[name] = list(map(partial(_by_default, calibration), pairs, view, strict=True))
                ours[name] = [
                    calibration.of(own).inframe_score(pair, own)
                    for pair, own in zip(pairs, used[name], strict=True)
                ]
            if self._store:
                parts["trees_alone"] = forest.trees.logits(data.names, data.inputs).tolist()
        return ours | parts, used

    def truncations(self, examples: Sequence[Example]) -> Scores:
        score = self.saved.calibration.truncation_score
        sources = self._feature_model.sources(one.pair.wild_type for one in examples)
        return {
            OURS: [score(one.pair, one.facts, sources[one.pair.wild_type])[0] for one in examples],
            f"{OURS}_without_context": [
                score(one.pair, (), sources[one.pair.wild_type])[0] for one in examples
            ],
            "share_lost": [one.pair.share_lost for one in examples],
        }

    def kind_only(self, examples: Sequence[Example]) -> list[float]:
        """The pathogenic share of each kind among the training labels."""
        record = self.saved.training["scorer"]
        counts = (record.get("trees") or record["train"])["benign_and_pathogenic"]
        shares = {kind: own[1] / sum(own) for kind, own in counts.items()}
        return [shares.get(example.pair.kind, 0.5) for example in examples]


def _by_default(calibration: Calibration, pair: ProteinPair, logits: Logits) -> Logits:
    """Without the network's logit where a default run without frequencies would skip the encoder."""
    return logits._replace(network=None) if calibration.is_surely_benign(pair, logits) else logits
