"""One rule's hunt, from start to finish."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from fixhunt.domain.hunt import ONLY_UNSAFE, RuleHunt
from fixhunt.hunting.batches import BatchTester, FixedProgram
from fixhunt.hunting.confirm import confirmed
from fixhunt.hunting.examples import Example, ExampleOrigin
from fixhunt.hunting.options import HuntOptions, ProgramWriter, Tried
from fixhunt.hunting.population import Population
from fixhunt.hunting.workbench import Workbench
from fixhunt.languages.dialect import Dialect
from fixhunt.linters.rules import Rule, RuleDocs, Selection, in_preview_if_needed

_MUTANTS_PER_EXAMPLE = 30  # fewer would leave most hazards untried on it


@dataclass(frozen=True, slots=True)
class Hunter:
    workbench: Workbench
    dialect: Dialect
    options: HuntOptions
    writer: ProgramWriter | None

    def hunt(self, rule: Rule, examples: Sequence[Example], docs: RuleDocs | None) -> RuleHunt:
        options = self.options
        # A generator for each rule, so that the threads' order does not matter.
        rng = Random(f"{options.seed} {rule.id}")
        size = self.dialect.batch * options.effort
        examples = _some(examples, max(size // _MUTANTS_PER_EXAMPLE, 4), rng)
        population = self._first_population(rule, examples, rng)
        earlier: list[Tried] = []
        for _ in range(options.rounds):
            if self.writer:
                spec = self.workbench.linter.spec
                written = self.writer(
                    self.workbench.linter.tool, spec.language, rule, docs, options.n, earlier
                )
                tested = population.tester(written)
                earlier += [Tried(program, _result(tested.get(program))) for program in written]
                population.add_examples(
                    [Example(program, ExampleOrigin.GIVEN) for program in written], as_they_are=True
                )
            for _ in range(options.generations or self.workbench.program.generations):
                population.add_generation(size)
        tester = population.tester
        programs, fixed = tester.programs, tester.fixed
        remark = "" if fixed else self._why_no_fix(rule, examples, population)
        return RuleHunt(rule.id, programs, fixed, tuple(confirmed(tester, rule, population.leads)), remark)

    def _first_population(self, rule: Rule, examples: Sequence[Example], rng: Random) -> Population:
        def populate(selection: Selection) -> Population:
            population = Population(BatchTester(self.workbench, self.dialect, selection), rng)
            population.add_examples(examples)
            return population

        return in_preview_if_needed(
            self.workbench.linter.spec,
            self.workbench.selection([rule], unsafe=self.options.unsafe),
            populate,
            lacks_fix=lambda population: bool(examples) and not (population.seeds or population.leads),
        )

    def _why_no_fix(self, rule: Rule, examples: Sequence[Example], population: Population) -> str:
        texts = [example.text for example in examples]
        if population.seeds or population.tester(texts):
            return "no example runs"
        if not self.options.unsafe and examples:
            unsafe = BatchTester(
                self.workbench, self.dialect, self.workbench.selection([rule], unsafe=True).in_preview()
            )
            if unsafe(texts):
                return ONLY_UNSAFE
        return "no example gets a fix"


def _some(examples: Sequence[Example], count: int, rng: Random) -> list[Example]:
    shuffled = rng.sample(examples, len(examples))
    # Of the built-in ones, the short ones are the likeliest to be about this rule.
    ranked = sorted(shuffled, key=lambda example: (example.origin.value, len(example.text) // 100))
    documented = [example for example in ranked if example.origin is ExampleOrigin.DOCS]
    others = ranked[len(documented) :]
    # A long documentation must leave room for the others, since none of its examples may run.
    return [*documented[: count - min(len(others), count // 3)], *others][:count]


def _result(tested: FixedProgram | None) -> str:
    if tested is None:
        return "the fix did not apply"
    if tested.kind:
        return f"it exposed a fault: {tested.kind}"
    if not tested.runs:
        return f"it did not run to its end before the fix ({tested.before.error or tested.before.ending})"
    return "the fix applied, and the output stayed the same"
