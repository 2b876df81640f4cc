"""Looks a rule up in its linter's issue tracker. Only the rule's name leaves the machine."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import timedelta

from pydantic import TypeAdapter

from fixhunt.domain.finding import UpstreamMatch
from fixhunt.domain.text import some_of
from fixhunt.github.search import Hit, IssueSearch, SearchError
from fixhunt.llm.ledger import LlmCache

MATCHES = 5
CACHED_FOR = timedelta(days=1)
_NAMED_RULES = 100

Matches = tuple[UpstreamMatch, ...]

_MATCHES = TypeAdapter(Matches)
# A project's own plugin may call its rule anything.
_RULE_NAME = re.compile(r"\w[\w.+-]{0,99}", re.ASCII)
_REPOSITORY = re.compile(r"[\w.-]+/[\w.-]+", re.ASCII)
_ABOUT_A_FIX = re.compile(r"\b(?:auto-?)?fix", re.IGNORECASE)
_RELEASE = r"v?(\d{1,4}(?:\.\d{1,4}){1,2})\b"
_FIXED_IN = re.compile(rf"(?<!not )(?<!n't )\bfixed in (?:[a-z-]{{1,20}} )?`?{_RELEASE}", re.IGNORECASE)


class UpstreamSearch:
    def __init__(self, search: IssueSearch, cache: LlmCache) -> None:
        self._search = search
        self._cache = cache
        self.notes: list[str] = []

    def matches(self, repository: str | None, rules: Iterable[str]) -> dict[str, Matches]:
        """Each rule's matches. It leaves out the rules that could not be searched for, and notes why."""
        found: dict[str, Matches] = {}
        missed: dict[str, list[str]] = {}
        for rule in dict.fromkeys(rules):
            try:
                found[rule] = self._look_up(repository or "", rule)
            except SearchError as error:
                missed.setdefault(str(error), []).append(rule)
        self.notes += _explained(missed, any_found=bool(found))
        return found

    def _look_up(self, repository: str, rule: str) -> Matches:
        name = rule.rpartition("/")[2]  # reporters write the group in several ways, or leave it out
        if not _REPOSITORY.fullmatch(repository):
            raise SearchError("the linter's spec names no repository")
        if not _RULE_NAME.fullmatch(name):
            raise SearchError("the rule has no plain name")
        question = json.dumps(["upstream", self._search.settings.api_url, repository, name])
        if (known := self._cache.get(question)) is not None:
            return _MATCHES.validate_json(known)
        hits = sorted(self._search.find(repository, name), key=lambda hit: _distance(hit, name))
        matches = tuple(map(_match, hits[:MATCHES]))
        self._cache.put(question, _MATCHES.dump_json(matches).decode(), CACHED_FOR)
        return matches


def _distance(hit: Hit, name: str) -> tuple[bool, bool]:
    """Release notes and tracking issues name every rule, though not in their titles."""
    named = re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", hit.title, re.IGNORECASE)
    return not named, not _ABOUT_A_FIX.search(hit.title)


def _match(hit: Hit) -> UpstreamMatch:
    merged = hit.pull_request is not None and hit.pull_request.merged_at is not None
    closed = hit.state == "closed"
    done = merged if hit.pull_request else closed and hit.state_reason in {None, "completed"}
    said = _FIXED_IN.search(f"{hit.title}\n{hit.body or ''}")
    release = said or (re.search(_RELEASE, hit.milestone.title) if hit.milestone else None)
    state = "merged" if merged else "closed" if closed else "open"
    return UpstreamMatch(hit.html_url, hit.title, state, release[1] if done and release else None)


def _explained(missed: Mapping[str, Sequence[str]], *, any_found: bool) -> list[str]:
    if len(missed) == 1 and not any_found:
        return [f"The upstream tracker was not searched: {reason}." for reason in missed]
    return [
        f"The upstream tracker was not searched for {some_of(rules, _NAMED_RULES)}: {reason}."
        for reason, rules in missed.items()
    ]
