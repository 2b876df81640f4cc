"""Finding the fixes in one file that a lint objects to, in few lints.

Fixes are admitted group by group. Where a remark lies on a fix's lines, it points at its cause, so one lint
can settle hundreds of fixes. Only a remark that lies elsewhere, as on an import now unused, takes halving.
"""

from collections import Counter
from collections.abc import Callable, Sequence

from fixhunt.domain.fix import Fix
from fixhunt.proof.remarks import Remark

Group = list[Fix]


class Admission:
    """Lint `candidate`, pass its new remarks to `hear`, and go on until `is_done`."""

    def __init__(self, fixes: Sequence[Fix], lines_of: Callable[[Fix], set[int]]) -> None:
        self._lines_of = lines_of
        self._admitted: Group = []
        self._waiting: list[Group] = [list(fixes)]
        self._codes_of_all: set[str] = set()  # of the remarks after all fixes together
        self._last_code = ""
        self._gave_second_chance = False
        self.refused: dict[Fix, str] = {}  # each with the code of a remark that it brings

    @property
    def is_done(self) -> bool:
        return not self._waiting

    @property
    def candidate(self) -> Group:
        return [*self._admitted, *self._waiting[0]]

    def hear(self, remarks: Sequence[Remark]) -> None:
        group = self._waiting.pop(0)
        if remarks:
            self._codes_of_all = self._codes_of_all or {remark.code for remark in remarks}
            self._last_code = remarks[0].code
            self._waiting[:0] = filter(None, self._divide(group, remarks))
        else:
            self._admitted += group
        if not (self._waiting or self._gave_second_chance):
            self._retry_the_dependent()

    def give_up(self) -> None:
        """Refuse all that is not yet known to be clean."""
        self.refused |= {fix: self._last_code for group in self._waiting for fix in group}
        self._waiting = []

    def _divide(self, group: Group, remarks: Sequence[Remark]) -> list[Group]:
        """Refuse the fixes that are plainly at fault, and give the rest as groups to try in turn."""
        if len(group) == 1:
            self.refused[group[0]] = remarks[0].code
            return []
        by_line = {line: remark for remark in reversed(remarks) for line in remark.lines}
        met = {fix: [by_line[n] for n in sorted(self._lines_of(fix)) if n in by_line] for fix in group}
        near, far = [fix for fix in group if met[fix]], [fix for fix in group if not met[fix]]
        if not near:
            return [group[: len(group) // 2], group[len(group) // 2 :]]
        by_rule: dict[str, Group] = {}
        for fix in near:
            by_rule.setdefault(fix.rules[0], []).append(fix)
        if far or len(by_rule) > 1:
            return [far, *by_rule.values()]
        suspects = Counter(remark for fix in near for remark in set(met[fix]))
        for fix in near:
            if own := [remark for remark in met[fix] if suspects[remark] == 1]:
                self.refused[fix] = own[0].code
        crowded = [fix for fix in near if fix not in self.refused]
        return [crowded[::2], crowded[1::2]]

    def _retry_the_dependent(self) -> None:
        """A remark that all fixes together don't bring came from the lack of one, which may be in by now."""
        self._gave_second_chance = True
        dependent = [fix for fix, code in self.refused.items() if code not in self._codes_of_all]
        if dependent:
            self.refused = {fix: code for fix, code in self.refused.items() if code in self._codes_of_all}
            self._waiting = [dependent]
