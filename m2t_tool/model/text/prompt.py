"""The text that the language model reads beside the protein tokens."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from m2t_tool.model.scorer.calibration import VariantClass
from m2t_tool.reference.facts import Fact, FactType, Mechanism, disease_name, of_type, overlapping
from m2t_tool.reference.mechanisms import mechanisms
from m2t_tool.variants.pair import Kind, ProteinPair
from m2t_tool.variants.protein_names import spelled

CONTEXT_WORDS = 28
CONTEXT_CHARACTERS = 300
FEATURES_NAMED = 2
DISEASES_NAMED = 8
MECHANISM_QUESTION = "Effect?"

ON_DISEASE = re.compile("diseas|disorder|condition|phenotyp|syndrom|illness", re.IGNORECASE)
_PREAMBLE = re.compile(
    r"^(This (gene|locus) encodes|The (\w+ )?(protein|product|enzyme) (encoded by|of) this gene( is)?) "
)
# Tried only where a clause begins, or the time would grow with the square of its length.
_DISEASE_CLAUSE = re.compile(
    r"(?<![^.:;])[^.:;]*(syndrome|disease|disorder|cancer|deficiency|tumou?r"
    r"|[a-z]{3}(oma|pathy|emia)\b|mutations|associated with)[^.:;]*[.:;]?",
    re.IGNORECASE,
)


class Prompt(NamedTuple):
    """With no `change`, the question is on the protein alone.

    `mechanisms` are those that curators have found for the gene or the residue.
    """

    context: str
    change: str
    verdict: VariantClass | None
    diseases: tuple[str, ...]
    question: str
    evidence: str = ""
    mechanisms: tuple[Mechanism, ...] = ()

    @property
    def query(self) -> str:
        verdict = f", {self.verdict.replace('_', ' ')}" if self.verdict else ""
        diseases = f"Diseases: {'; '.join(self.diseases)}." if self.diseases else ""
        parts = (self.change and f"{self.change}{verdict}.", self.evidence, diseases, self.question)
        return " ".join(filter(None, parts))


class Request(NamedTuple):
    """All that a text depends on. For a protein alone, `pair` is a stand-in."""

    pair: ProteinPair
    prompt: Prompt
    score: float = 0.5


class Answer(NamedTuple):
    """`directions` are the probabilities of the `DIRECTIONS`, where the explainer has learnt them."""

    text: str
    directions: Sequence[float] = ()


def build_prompt(
    pair: ProteinPair | None,
    facts: Sequence[Fact],
    verdict: VariantClass | None,
    question: str = MECHANISM_QUESTION,
) -> Prompt:
    """Positions are left out, and diseases unless asked for: the model would repeat them out of place."""
    known = of_type(facts, FactType.DISEASE) if ON_DISEASE.search(question) else []
    names = dict.fromkeys(disease_name(fact.value)[:CONTEXT_CHARACTERS] for fact in known)
    change = change_text(pair, facts, FEATURES_NAMED) if pair else ""
    context = protein_text(facts, CONTEXT_WORDS)
    diseases, ways = tuple(names)[:DISEASES_NAMED], tuple(sorted(mechanisms(facts)))
    return Prompt(context, change, verdict, diseases, question, mechanisms=ways)


def function_text(facts: Sequence[Fact]) -> str:
    texts = [fact.value[: 2 * CONTEXT_CHARACTERS] for fact in of_type(facts, FactType.FUNCTION)]
    return _DISEASE_CLAUSE.sub("", _PREAMBLE.sub("", texts[0])).strip() if texts else ""


def protein_text(facts: Sequence[Fact], words: int) -> str:
    names = [_DISEASE_CLAUSE.sub("", fact.value) for fact in of_type(facts, FactType.NAME)]
    about = ": ".join(filter(None, [*names[:1], function_text(facts)]))
    return first_words(about, words)


def first_words(text: str, count: int) -> str:
    """Bounded in characters too, whatever a user's table holds."""
    return " ".join(text.split()[:count])[: CONTEXT_CHARACTERS * count // CONTEXT_WORDS]


def change_text(pair: ProteinPair, facts: Sequence[Fact], most_features: int) -> str:
    change = pair.kind.replace("inframe_", "")
    if pair.kind is Kind.MISSENSE:
        change = f"{spelled(pair.wt)} to {spelled(pair.mt)}"
    features = [fact.value for fact in overlapping(facts, *pair.site)[:most_features]]
    return change + (f" in {', '.join(features)}"[:CONTEXT_CHARACTERS] if features else "")
