"""Hunting one rule: from its examples, through generations of mutants, to programs that expose it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from random import Random

from fixhunt.domain.finding import Kind
from fixhunt.hunting.batches import BatchTester, FixedProgram
from fixhunt.hunting.examples import Example, ExampleOrigin
from fixhunt.hunting.variants import mutants, runnable
from fixhunt.languages.dialect import Ending

AS_WRITTEN = "the example as it stands"
PARENTS_PER_EXAMPLE = 2
MUTANTS_PER_PARENT = 12


@dataclass(frozen=True, slots=True)
class Parent:
    tested: FixedProgram
    differs_anyway: bool = False  # so only worse harm than a change of behavior counts in its offspring


@dataclass(frozen=True, slots=True)
class Lead:
    """A program that seems to expose the fix, and has yet to be confirmed."""

    tested: FixedProgram
    cause: str
    expected: bool = False  # an unmutated example shows it


@dataclass(slots=True)
class Population:
    """The programs that one rule's fix applies to, from which each generation of mutants is made."""

    tester: BatchTester
    rng: Random
    seeds: list[Parent] = field(default_factory=list)
    offspring: list[Parent] = field(default_factory=list)
    leads: list[Lead] = field(default_factory=list)
    _documented: set[object] = field(default_factory=set)  # symptoms that the rule's own examples show

    def add_examples(self, examples: Sequence[Example], *, as_they_are: bool = False) -> None:
        """Make each example run, and keep it as a parent if the fix applies."""
        variants = {
            e: [e.text] if as_they_are else runnable(self.tester.dialect, e.text, self.rng) for e in examples
        }
        tested = self.tester(
            [program for programs in variants.values() for program in programs], lint_too=True
        )
        for example, programs in variants.items():
            self._adopt(example, [tested[program] for program in programs if program in tested])

    def add_generation(self, size: int) -> None:
        """One generation. Half of it has a second or third hazard on top of an earlier one."""
        parents = [*self.seeds]
        if not parents:
            return
        shares = [(parent, size // (len(parents) * (2 if self.offspring else 1)) + 1) for parent in parents]
        stacked = self.rng.sample(
            self.offspring, min(len(self.offspring), size // (2 * MUTANTS_PER_PARENT) + 1)
        )
        shares += [(parent, min(MUTANTS_PER_PARENT, size // 2)) for parent in stacked]
        made = {
            mutant.program: (mutant.hazard, parent)
            for parent, count in shares
            for mutant in mutants(
                self.tester.dialect, parent.tested.program, parent.tested.fixed, self.rng, count
            )
        }
        fresh = [program for program in made if not self.tester.knows(program)]
        for program, tested in self.tester(fresh).items():
            hazard, parent = made[program]
            if tested.kind and not (parent.differs_anyway and tested.kind is Kind.CHANGES_BEHAVIOR):
                self.leads.append(Lead(tested, hazard, expected=tested.symptom in self._documented))
            elif tested.runs:
                self.offspring.append(Parent(tested, parent.differs_anyway))

    def _adopt(self, example: Example, variants: Sequence[FixedProgram]) -> None:
        running = [each for each in variants if each.runs]
        harmless = [each for each in running if not each.kind]
        changed = [each for each in running if each.kind is Kind.CHANGES_BEHAVIOR]
        self.leads += [
            Lead(each, AS_WRITTEN) for each in variants if each.kind not in (None, Kind.CHANGES_BEHAVIOR)
        ][:1]
        if changed and (example.origin is ExampleOrigin.GIVEN or not harmless):
            self.leads.append(
                Lead(changed[0], AS_WRITTEN, expected=example.origin is not ExampleOrigin.GIVEN)
            )
            self._documented |= {changed[0].symptom} if example.origin is ExampleOrigin.DOCS else set()
        self.seeds += [Parent(each) for each in _distinct(harmless)]
        if not harmless:
            # It can still show broken syntax.
            failing = [each for each in variants if each.before.ending is Ending.ERROR and not each.kind]
            self.seeds += [Parent(each, differs_anyway=True) for each in [*changed, *failing][:1]]


def _distinct(variants: Iterable[FixedProgram]) -> list[FixedProgram]:
    """Those that print something first, and no two that print the same."""
    by_output: dict[str, FixedProgram] = {}
    for each in sorted(variants, key=lambda each: not each.before.output):
        by_output.setdefault(each.before.output, each)
    return list(by_output.values())[:PARENTS_PER_EXAMPLE]
