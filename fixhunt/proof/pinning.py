"""Pinning a lead on the fewest fixes, by running its witness in a fresh process."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from fixhunt.domain.evidence import SeenBy, Witness
from fixhunt.domain.finding import Kind
from fixhunt.domain.fix import Changes, Fix, Fixed
from fixhunt.domain.observation import Observation
from fixhunt.languages.examiner import EvidenceProgram
from fixhunt.languages.test_files import is_test_file
from fixhunt.proof.lead import Lead
from fixhunt.proof.runner import ProgramRunner
from fixhunt.trial.patch import Patcher
from fixhunt.trial.reduce import minimize

NEEDS_ANOTHER = "it needs a hunk that is left out"
_SHOWN_CHARACTERS = 4000


@dataclass(frozen=True, slots=True, kw_only=True)
class Harm:
    """Fixes that a witness convicts."""

    fixes: tuple[Fix, ...]
    changes: Changes
    patch: str
    kind: Kind
    effect: str
    witness: Witness
    before: Observation
    after: Observation


@dataclass(frozen=True, slots=True)
class Doubt:
    """Fixes that made a difference which is no finding. They are unproven."""

    fixes: tuple[Fix, ...]
    reason: str


class UnsteadyError(Exception):
    """The witness differs from run to run by itself."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Pinner:
    runner: ProgramRunner
    apply: Callable[[Sequence[Fix]], Fixed]
    patcher: Patcher
    whole: Changes | None  # all the hunks, of which a part may make no sense; None for independent fixes

    def by_witness(self, lead: Lead, fixes: Sequence[Fix]) -> Harm | Doubt | None:
        """The fewest of these fixes with which the witness shows something else. None if it doesn't."""
        if not lead.command:
            return None
        if (
            self.whole is not None
            and lead.seen_by is SeenBy.VALUES
            and is_test_file(lead.subject.partition("::")[0])
        ):
            edits = tuple(lead.closest or lead.suspects)
            return Doubt(edits, "it changes what a test does") if edits else None
        before = self._steady_run(lead, {}, lead.repeats)
        if before.exit is None:
            return None
        runs: dict[frozenset[Fix], Observation] = {}
        with_all = None if self.whole is None else self._run(lead, self.whole)
        is_in_the_whole = with_all is None or lead.reading(with_all) != lead.reading(before)

        def shows(some: Sequence[Fix]) -> bool:
            fixed = self.apply(some)
            if fixed.faults:
                return False
            if frozenset(some) not in runs:
                runs[frozenset(some)] = self._run(lead, fixed.changes)
            run = runs[frozenset(some)]
            if with_all and is_in_the_whole:
                # A hunk that fails for want of another does not give what the whole does.
                return lead.reading(run) == lead.reading(with_all) and run.errors <= with_all.errors
            return lead.reading(run) != lead.reading(before)

        guilty = _fewest(lead, fixes, shows)
        if not guilty:
            return None
        if not is_in_the_whole:
            return Doubt(guilty, NEEDS_ANOTHER)
        if lead.doubt:
            return Doubt(guilty, f"it differs only if {lead.doubt}")
        return self._confirmed(lead, guilty, before)

    def without_witness(self, lead: Lead, fixes: Sequence[Fix]) -> Doubt | None:
        """The fixes behind a difference that no witness shows. None if there are none."""
        replay = lead.replay
        if replay:
            guilty = _fewest(lead, fixes, lambda some: replay(self.apply(some).changes))
        else:
            guilty = tuple(lead.closest or lead.suspects)
        if lead.doubt:
            reason = f"it differs only if {lead.doubt}"
        else:
            reason = f"{lead.subject.rpartition('::')[2]} differed, but no witness shows that by itself"
        return Doubt(guilty, reason) if guilty else None

    def _confirmed(self, lead: Lead, guilty: tuple[Fix, ...], before: Observation) -> Harm:
        """Apply the patch as a user would, and see the difference again."""
        changes = self.apply(guilty).changes
        patch = self.patcher.make(changes)
        applied = self.patcher.applied(patch, changes)
        after, *again = self.runner.side_by_side(lambda _: self._run(lead, applied), range(lead.repeats - 1))
        if any(lead.reading(run) == lead.reading(before) for run in [after, *again]):
            raise UnsteadyError
        test = lead.as_test(before.stdout) if before.exit == 0 else None
        command, before, after = self._briefly(lead, applied) or (lead.command, before, after)
        return Harm(
            fixes=guilty,
            changes=changes,
            patch=patch,
            kind=lead.kind,
            effect=lead.effect,
            witness=Witness(lead.seen_by, command, _shown(before), _shown(after), test),
            before=before,
            after=after,
        )

    def _briefly(self, lead: Lead, changes: Changes) -> tuple[str, Observation, Observation] | None:
        """The brief witness with its runs before and after, if it shows a steady difference."""
        if not lead.brief_command:
            return None
        brief = replace(lead, command=lead.brief_command)
        before, again, after = self.runner.side_by_side(partial(self._run, brief), [{}, {}, changes])
        is_steady = before.exit == 0 and lead.reading(before) == lead.reading(again)
        return (
            (brief.command, before, after)
            if is_steady and lead.reading(after) != lead.reading(before)
            else None
        )

    def _steady_run(self, lead: Lead, changes: Changes, repeats: int) -> Observation:
        first, *others = self.runner.side_by_side(lambda _: self._run(lead, changes), range(repeats))
        if any(lead.reading(run) != lead.reading(first) for run in others):
            raise UnsteadyError
        return first

    def _run(self, lead: Lead, changes: Changes) -> Observation:
        if lead.run:
            return lead.run(changes)
        return self.runner.run(EvidenceProgram(changes, lead.command), timeout=lead.timeout).observation


def _fewest(lead: Lead, fixes: Sequence[Fix], shows: Callable[[Sequence[Fix]], bool]) -> tuple[Fix, ...]:
    """Empty if not even all the fixes show it."""
    for pool in _ever_wider(lead, fixes):
        if pool and shows(pool):
            return tuple(minimize(pool, shows))
    return ()


def _ever_wider(lead: Lead, fixes: Sequence[Fix]) -> Iterator[Sequence[Fix]]:
    yield lead.closest
    if len(lead.suspects) > len(lead.closest):
        yield lead.suspects
    file = lead.subject.partition("::")[0]
    everything = list(dict.fromkeys([*lead.suspects, *sorted(fixes, key=lambda fix: fix.file != file)]))
    if len(everything) > len(lead.suspects):
        yield everything


def _shown(run: Observation) -> str:
    """What a person sees. A traceback's last line says enough, and the rest quotes the changed source."""
    printed = run.stdout.rstrip("\n")
    if len(printed) > _SHOWN_CHARACTERS:
        printed = f"{printed[: _SHOWN_CHARACTERS // 2]}\n[…]\n{printed[-_SHOWN_CHARACTERS // 2 :]}"
    if run.exit == 0:
        return printed
    complaints = [line for line in run.stderr.splitlines() if line.strip()]
    named = [line for line in complaints if any(error in line for error in run.errors)]
    last = [line[:_SHOWN_CHARACTERS] for line in (named or complaints)[-1:]]
    return "\n".join(filter(None, [printed, *last, f"[{run.ending}]"]))
