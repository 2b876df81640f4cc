"""The trials of one entry: first in a fixed order, then as random changes to those that did well."""

from __future__ import annotations

import ast
import inspect
import re
from contextlib import suppress
from random import Random
from typing import Any

from .entries import Entries, Entry
from .literals import distinct, in_turn
from .programs import UNEVIDENCED, Call, Trial

_HISTORY = 10


class Trials:
    def __init__(self, entry: Entry, entries: Entries, random: Random) -> None:
        self.entry = entry
        self._entries, self._random = entries, random
        self._steps = entries.steps(entry.owner) if entry.owner else {}
        self._returned: dict[int, Entry] = {}  # by how many calls lead to it, a function that was returned
        recorded = [seed["arguments"]["self"] for seed in entry.seeds if "self" in seed["arguments"]]
        self._instances = in_turn(recorded, entries.instances(entry.owner)) if entry.owner else [""]

    def recorded(self, seeds: list[dict[str, Any]]) -> list[Trial]:
        """These calls as they were made. What could not be kept of them is filled in."""
        trials = []
        for seed in seeds:
            simplest = self._simplest()
            if simplest:
                given = {n: source for n, source in seed["arguments"].items() if n in self.entry.pools}
                call = self.entry.call._replace(arguments={**simplest.call.arguments, **given})
                steps = [(self._steps[n], each) for n, each in seed.get("history", []) if n in self._steps]
                history = tuple(step.call._replace(arguments=arguments) for step, arguments in steps)
                instance = seed["arguments"].get("self", simplest.instance) if self.entry.owner else ""
                trials.append(Trial(call, instance, history))
        return trials

    def _simplest(self) -> Trial | None:
        pools, required = self.entry.pools, self.entry.required
        if not self._instances or not all(pools[name] for name in required):
            return None
        return Trial(
            self.entry.call._replace(arguments={n: pools[n][0] for n in required}), self._instances[0]
        )

    def first(self) -> list[Trial]:
        simplest = self._simplest()
        return [simplest, *self.recorded(self.entry.seeds)] if simplest else []

    def around(self, base: Trial) -> list[Trial]:
        """Each input varied alone."""
        varied = [
            [_with_argument(base, name, source) for source in pool] for name, pool in self.entry.pools.items()
        ]
        instances = [base._replace(instance=source) for source in self._instances]
        return in_turn([base._replace(is_repeated=True)], *varied, instances)

    def further(self, trial: Trial, result: Any) -> list[Trial]:
        """Calls of a function that the trial returned, such as a decorator's wrapper."""
        if not inspect.isfunction(result) or len(trial.then) > 1:
            return []
        try:
            entry = self._returned[len(trial.then)] = self._entries.of(result, "result")
        except (ValueError, TypeError, KeyError):
            return []
        calls = [each.call for each in Trials(entry, self._entries, self._random).first()[:3]]
        calls += [self._any_call(entry, trial) for _ in range(2)]
        helpers = tuple(
            name for name, each in vars(result).items() if name[0] != "_" and _takes_nothing(each)
        )
        return [trial._replace(then=(*trial.then, call), helpers=helpers) for call in calls]

    def changed(self, trial: Trial) -> Trial:
        random = self._random
        for _ in range(random.choice([1, 1, 1, 2, 2, 3])):
            changes = [self._change_argument] * min(2 * len(self.entry.pools), 6) + [self._change_use]
            changes += [self._change_instance] * 2 + [self._change_history] * 3 if trial.instance else []
            changes += [self._change_last_call] * 4 if trial.then else []
            trial = random.choice(changes)(trial)
        return trial

    def _change_argument(self, trial: Trial) -> Trial:
        return trial._replace(call=self._changed_call(self.entry, trial.call, trial))

    def _change_last_call(self, trial: Trial) -> Trial:
        entry = self._returned[len(trial.then) - 1]
        return trial._replace(then=(*trial.then[:-1], self._changed_call(entry, trial.then[-1], trial)))

    def _change_use(self, trial: Trial) -> Trial:
        if trial.call.manner == "generator" and self._random.random() < 0.6:
            return trial._replace(call=trial.call._replace(manner="partly"))
        return trial._replace(is_repeated=not trial.is_repeated)

    def _change_instance(self, trial: Trial) -> Trial:
        is_varied = self._random.random() < 0.5
        return trial._replace(
            instance=self._varied(trial.instance) if is_varied else self._pick(self._instances)
        )

    def _change_history(self, trial: Trial) -> Trial:
        history, random = list(trial.history), self._random
        if history and (random.random() < 0.25 or len(history) >= _HISTORY):
            del history[random.randrange(len(history))]
        elif self._steps:
            # A step that has worked once is likely to work again.
            names = [call.target.partition(".")[2] for call in history] + sorted(self._steps)
            step = self._steps[random.choice(names)]
            history.insert(random.randint(0, len(history)), self._any_call(step, trial))
        return trial._replace(history=tuple(history))

    def _any_call(self, entry: Entry, trial: Trial) -> Call:
        names = [n for n, pool in entry.pools.items() if pool]
        names = [n for n in names if n in entry.required or self._random.random() < 0.3]
        return entry.call._replace(arguments={n: self._value(entry, n, "", trial) for n in names})

    def _changed_call(self, entry: Entry, call: Call, trial: Trial) -> Call:
        names = [name for name, pool in entry.pools.items() if pool]
        if not names:
            return call
        name, arguments = self._random.choice(names), dict(call.arguments)
        if name in arguments and name not in entry.required and self._random.random() < 0.25:
            del arguments[name]
        else:
            arguments[name] = self._value(entry, name, arguments.get(name, ""), trial)
        return call._replace(arguments=arguments)

    def _value(self, entry: Entry, name: str, present: str, trial: Trial) -> str:
        pool, choice = entry.pools[name], self._random.random()
        if name in entry.fixed or UNEVIDENCED in pool[-1]:
            return self._pick(pool)
        if choice < 0.25:
            ties = _ties(trial, pool)
            if ties:
                return self._random.choice(ties)
        elif choice < 0.65 and present:
            return self._varied(present)
        return self._pick(pool)

    def _varied(self, source: str) -> str:
        """Objects stay as they are where a constructor's type allows only some values."""
        if self._entries.has_fixed_values and "(" in source:
            return source
        return self._entries.pools.literals.varied_source(source, self._random)

    def _pick(self, pool: list[str]) -> str:
        """The simple values at the start come more often, so that inputs meet."""
        return self._random.choice(pool[: self._random.choice([4, 12, len(pool), len(pool)])])


def _takes_nothing(value: Any) -> bool:
    return inspect.isfunction(value) and not value.__code__.co_argcount


def _with_argument(trial: Trial, name: str, source: str) -> Trial:
    return trial._replace(call=trial.call._replace(arguments={**trial.call.arguments, name: source}))


def _ties(trial: Trial, pool: list[str]) -> list[str]:
    """Values of the pool's types that the trial has elsewhere: whole, as an item, or as a length."""
    sources = [trial.instance, *(s for call in (*trial.history, trial.call) for s in call.arguments.values())]
    found = [source for source in sources if source in pool]
    text = " ".join(source for source in sources if UNEVIDENCED not in source)
    if "1" in pool and "0" in pool:
        found += re.findall(r"(?<![\w.'])-?[1-9]\d*(?![\w.'])", text)
        for source in sources:
            with suppress(ValueError, SyntaxError, TypeError):
                found += [str(len(ast.literal_eval(source)) - less) for less in (0, 1)]
    if "'a'" in pool and "''" in pool:
        found += re.findall(r"(?<![\w'])'[\w ./-]*'", text)
    return distinct(found)
