"""Has a model cluster errors, and tell those that a patch can fix from passing trouble."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from pydantic import BaseModel

from fixhunt.domain.error import ErrorEvent
from fixhunt.domain.spend import Role
from fixhunt.llm.models import Models
from fixhunt.llm.prompting import render_prompt
from fixhunt.repair.events.scrub import scrub
from fixhunt.repair.events.text import as_text

REASON_LENGTH = 500
SHOWN_FRAMES = 8


@dataclass(frozen=True, slots=True)
class CountedError:
    """An error, and how often it was reported."""

    id: int
    event: ErrorEvent
    count: int


@dataclass(frozen=True, slots=True)
class Ruling:
    actionable: bool
    reason: str
    same_as: int | None = None  # a known error, or an actionable new one that is the same as no other


class _Cluster(BaseModel):
    ids: list[int]
    reason: str
    actionable: bool


class _Triage(BaseModel):
    clusters: list[_Cluster]


def triage(models: Models, new: Sequence[CountedError], known: Sequence[CountedError]) -> dict[int, Ruling]:
    """A ruling for each new error. `known` ones have an issue. In doubt an error is actionable, alone."""
    prompt = render_prompt("fixhunt.repair", "triage", new=new, known=known, shown=_shown)
    answer = models.ask(Role.FAST, prompt, _Triage)
    if not answer:
        why = " ".join(models.notes) if models.has(Role.FAST) else "No model is configured."
        return {each.id: _untriaged(why) for each in new}
    counts, known_ids = {each.id: each.count for each in new}, {each.id for each in known}
    rulings = dict.fromkeys(counts, _untriaged("The model's answer on it was missing or unusable."))
    mentions = Counter(each for cluster in answer.clusters for each in set(cluster.ids))
    for cluster in answer.clusters:
        ids = set(cluster.ids)
        members, elders = ids & counts.keys(), ids & known_ids
        reason = " ".join(scrub(cluster.reason).split())[:REASON_LENGTH]
        if not (members and reason) or ids - members - elders or any(mentions[each] > 1 for each in members):
            continue
        head = min(elders) if elders else min(members, key=lambda each: (-counts[each], each))
        for each in members:
            follows = each != head and (cluster.actionable or elders)
            rulings[each] = Ruling(cluster.actionable, reason, head if follows else None)
    return rulings


def _untriaged(why: str) -> Ruling:
    return Ruling(True, f"Not triaged, so taken as actionable. {why}".strip())


def _shown(event: ErrorEvent) -> str:
    return as_text(replace(event, message=event.message[:500], frames=event.frames[:SHOWN_FRAMES]))
