"""One rule's hunt, from start to finish."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from fixhunt.domain.hunt import ONLY_UNSAFE, RuleHunt
from fixhunt.hunting.breed import Breeder
from fixhunt.hunting.confirm import confirmed
from fixhunt.hunting.examples import Example, ExampleOrigin
from fixhunt.hunting.lab import Lab
from fixhunt.hunting.options import HuntOptions, ProgramWriter, Tried
from fixhunt.hunting.screen import Screen, Screened
from fixhunt.languages.dialect import Dialect
from fixhunt.linters.rules import Rule, RuleDocs, Selection, in_preview_if_needed

GENERATIONS_PER_ROUND = 2
_MUTANTS_PER_EXAMPLE = 30  # fewer would leave most hazards untried on it


@dataclass(frozen=True, slots=True)
class Hunter:
    lab: Lab
    dialect: Dialect
    options: HuntOptions
    writer: ProgramWriter | None

    def hunt(self, rule: Rule, examples: Sequence[Example], docs: RuleDocs | None) -> RuleHunt:
        options = self.options
        # A generator for each rule, so that the threads' order does not matter.
        rng = Random(f"{options.seed} {rule.id}")
        size = self.dialect.batch * options.effort
        examples = _some(examples, max(size // _MUTANTS_PER_EXAMPLE, 4), rng)
        breeder = self._planted(rule, examples, rng)
        earlier: list[Tried] = []
        for _ in range(options.rounds):
            if self.writer:
                spec = self.lab.linter.spec
                written = self.writer(self.lab.linter.tool, spec.language, rule, docs, options.n, earlier)
                screened = breeder.screen(written)
                earlier += [Tried(program, _result(screened.get(program))) for program in written]
                breeder.plant(
                    [Example(program, ExampleOrigin.GIVEN) for program in written], as_they_are=True
                )
            for _ in range(GENERATIONS_PER_ROUND):
                breeder.breed(size)
        screen = breeder.screen
        programs, fixed = screen.programs, screen.fixed
        remark = "" if fixed else self._why_no_fix(rule, examples, breeder)
        return RuleHunt(rule.id, programs, fixed, tuple(confirmed(screen, rule, breeder.leads)), remark)

    def _planted(self, rule: Rule, examples: Sequence[Example], rng: Random) -> Breeder:
        def planted(selection: Selection) -> Breeder:
            breeder = Breeder(Screen(self.lab, self.dialect, selection), rng)
            breeder.plant(examples)
            return breeder

        return in_preview_if_needed(
            self.lab.linter.spec,
            self.lab.selection([rule], unsafe=self.options.unsafe),
            planted,
            lacks_fix=lambda breeder: bool(examples) and not (breeder.seeds or breeder.leads),
        )

    def _why_no_fix(self, rule: Rule, examples: Sequence[Example], breeder: Breeder) -> str:
        if breeder.seeds:
            return "no example runs"
        if not self.options.unsafe and examples:
            unsafe = Screen(self.lab, self.dialect, self.lab.selection([rule], unsafe=True).in_preview())
            if unsafe([example.text for example in examples]):
                return ONLY_UNSAFE
        return "no example gets a fix"


def _some(examples: Sequence[Example], count: int, rng: Random) -> list[Example]:
    shuffled = rng.sample(examples, len(examples))
    # Of the stock, the short ones are the likeliest to be about this rule.
    return sorted(shuffled, key=lambda example: (example.origin.value, len(example.text) // 100))[:count]


def _result(screened: Screened | None) -> str:
    if screened is None:
        return "the fix did not apply"
    if screened.kind:
        return f"it exposed a fault: {screened.kind}"
    if not screened.runs:
        return f"it did not run to its end before the fix ({screened.before.error or screened.before.ending})"
    return "the fix applied, and the output stayed the same"
