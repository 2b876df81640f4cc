"""The `calls` step: searches for calls that run a function's changed code, also through its callers."""

from __future__ import annotations

import os
from collections import Counter, deque
from random import Random
from types import FrameType
from typing import Any, Iterator

from .entries import Entries
from .isolation import WRITES_OUTSIDE
from .literals import Literals
from .programs import Trial, doubt_about, program
from .running import Result, Runner
from .trials import Trials

# Work is counted in calls and lines, not in seconds, so that every scan makes the same cases.
_WORK_OF_A_TRIAL, _MOST_WORK_OF_A_TRIAL = 1500, 300_000
_REFUSALS = 3
_PERSISTENCE = 4  # times the usual number of trials, while some changed code has not run


class Search:
    def __init__(self, runner: Runner, request: dict[str, Any], subject: str) -> None:
        self._runner, self._subject = runner, subject
        self._plan = request["plans"][subject]
        self._size = request["trials"] * self._plan["effort"]
        self._entries = Entries(request, Literals(self._plan["literals"], self._plan["topics"]), runner.root)
        self._random = Random(0)
        self._file = os.path.join(runner.root, subject.partition("::")[0])
        self._marks = set(self._plan["marks"])
        self._missing = set(self._marks)
        self._tried: set[str] = set()
        self._lines: set[tuple[int, int]] = set()  # each with the line before it
        self._work = self._work_at_start = self._line = 0
        self._obstacles: Counter[str] = Counter()
        self._has_files = "path" in self._plan["topics"]
        self._writes = False
        self._guess = ""  # an input without evidence, on which changed code ran

    def cases(self) -> Iterator[dict[str, Any] | None]:
        ways = list(self._ways())
        shares = sum(way["share"] for way, _ in ways)
        for way, trials in ways:
            yield from self._search(way, trials, max(self._size * way["share"] // shares, 8))
        if self._missing and self._obstacle():
            yield {"subject": self._subject, "obstacle": self._obstacle()}

    def _obstacle(self) -> str:
        """Why some of the changed code has not run. Empty if the search just didn't find the way."""
        if not self._tried:
            return "no input could be made for it"
        if self._guess:
            return f"it ran only on inputs that the project gives no evidence for, as when {self._guess}"
        if self._obstacles and self._missing == self._marks:
            return f"no generated call got that far, mostly since {self._obstacles.most_common(1)[0][0]}"
        return ""

    def _ways(self) -> Iterator[tuple[dict[str, Any], Trials]]:
        for way in self._plan["ways"]:
            try:
                entries = [self._entries.named(way["subject"]), *self._entries.setter(way["subject"])]
                yield from [(way, Trials(entry, self._entries, self._random)) for entry in entries]
            except (Exception, SystemExit):
                continue

    def _search(self, way: dict[str, Any], trials: Trials, size: int) -> Iterator[dict[str, Any] | None]:
        queue = deque([*trials.recorded(way["seeds"]), *trials.first()][: max(size // 3, 4)])
        good: list[Trial] = []  # each did something new
        best: list[Trial] = []  # each ran changed code
        start, refusals, has_base = self._work, 0, False
        fallback = list(queue)
        for count in range(size * _PERSISTENCE if queue else 0):
            limit = size * (_PERSISTENCE if self._missing and not way["doubt"] else 1)
            if count >= limit or self._work - start > limit * _WORK_OF_A_TRIAL or refusals >= _REFUSALS:
                return
            if queue and (count % 3 or count < len(fallback)):
                trial = queue.popleft()
            else:
                parents = self._random.choice([best, best, good]) or good or fallback
                trial = trials.changed(self._random.choice(parents))
            if self._has_files and not trial.has_files:
                # The first are tried without a scratch folder too, since that makes a shorter witness.
                is_tried_twice = not self._writes and count < size // 2
                queue.extendleft([trial._replace(has_files=True)] * is_tried_twice)
                trial = trial._replace(has_files=not is_tried_twice)
            known = len(self._lines)
            result = self._try(trial)
            if result is None:
                continue
            refusals += bool(self._runner.guard.refused)
            if result.obstacle:
                self._obstacles[result.obstacle] += 1
                yield None
                continue
            guess = doubt_about(trial)
            is_case = not self._marks or bool(self._marks.intersection(result.marks))
            is_new = len(self._lines) > known or bool(self._missing.intersection(result.marks))
            # What descends from a guess can be no finding, so guesses lead only where nothing else does.
            may_lead = not guess or all(map(doubt_about, good))
            if may_lead and (is_new or not good):
                good.append(trial)
                queue.extendleft(trials.further(trial, next(iter(self._runner.first_shown), None)))
            if may_lead and is_case and (is_new or len(best) < 10):
                best.append(trial)
            if (
                not has_base
                and not result.has_raised
                and (is_case or not queue or count >= len(fallback) - 1)
            ):
                has_base = True
                queue.extend(trials.around(trial))
            if not guess:
                self._missing.difference_update(result.marks)
            elif self._missing.intersection(result.marks):
                self._guess = self._guess or guess
            case = {"code": result.code, "outcome": result.outcome, "marks": result.marks}
            yield {**case, "doubt": guess or way["doubt"], "is_typed": not guess} if is_case else None

    def _try(self, trial: Trial) -> Result | None:
        code = program(trial)
        if code in self._tried:
            return None
        self._tried.add(code)
        self._work_at_start = self._work
        result = self._runner.run(code, tracer=self._on_call, imports_first=True)
        if result.obstacle == WRITES_OUTSIDE and not trial.has_files:
            self._has_files = self._writes = True
            return self._try(trial._replace(has_files=True))
        return result

    def _on_call(self, frame: FrameType, event: str, _: Any) -> Any:
        self._work += 1
        return self._on_line if frame.f_code.co_filename == self._file else None

    def _on_line(self, frame: FrameType, event: str, _: Any) -> Any:
        self._work += 1
        self._lines.add((self._line, frame.f_lineno))
        self._line = frame.f_lineno
        if self._work - self._work_at_start > _MOST_WORK_OF_A_TRIAL:
            self._runner.guard.refuse("it did not end in time")
        return self._on_line
