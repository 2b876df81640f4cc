"""From the fixes that the tests cleared to the safe patch: only fixes with evidence, tested as published."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from fixhunt.domain.fix import Fix
from fixhunt.domain.result import Coverage, ScanResult
from fixhunt.proof.ladder import Ladder
from fixhunt.proof.merging import Merging
from fixhunt.proof.pinning import Doubt, Harm
from fixhunt.proof.verdicts import Grounds, Proof
from fixhunt.scanning.culprit import Culprit
from fixhunt.scanning.outcome import rule_results, safe_sites, unproven_sites, with_safe_patch
from fixhunt.scanning.plan import ScanPlan
from fixhunt.scanning.search import Search
from fixhunt.trial.patch import Patcher
from fixhunt.trial.progress import Progress

_EXERCISED = {Coverage.EXERCISED, Coverage.SAME_SYNTAX_TREE}


@dataclass(slots=True, kw_only=True)
class Publisher:
    """Sorts cleared fixes into harmful, unproven and published ones. `search` is told of the harmful."""

    plan: ScanPlan
    search: Search
    progress: Progress
    coverage: Mapping[Fix, Coverage]  # of the fixes that the tests cleared
    test: Callable[[Sequence[Fix]], list[Fix]]  # gives the fixes that pass the tests together
    objections: Callable[[Sequence[Fix]], Mapping[Fix, str]]  # those of the fixes' source
    ladder: Ladder | None = None  # None if only the tests decide
    merging: Merging | None = None  # also None for fixes that are applied already
    _published: Sequence[Fix] = ()
    _proofs: dict[Fix, Proof] = field(default_factory=dict)  # of the fixes that are not guilty
    _doubts: dict[Fix, str] = field(default_factory=dict)

    def hear(self, rulings: Iterable[Harm | Doubt]) -> None:
        for ruling in rulings:
            if isinstance(ruling, Harm):
                self.search.convict(_culprit(ruling))
            else:
                self._doubts |= dict.fromkeys(ruling.fixes, ruling.reason)
                self.search.withheld.update(ruling.fixes)

    def publish(self) -> None:
        """Settle the safe patch. Exactly its fixes have then been through the tests and the ladder."""
        if self.merging:
            self.search.tidy = self.merging.tidy
        candidates = self._chosen(self.coverage)
        while True:
            self._check(candidates)
            kept = self._chosen(candidates)
            self._doubts |= self.objections(kept)
            kept = self._chosen(kept)
            if len(kept) == len(candidates):
                self.progress.stage("Running the tests with the safe patch")
                passed = set(self.test(kept))
                self._doubts |= {f: self.search.left_out[f] for f in kept if f in self.search.left_out}
                kept = self._chosen([fix for fix in kept if fix in passed])
                if len(kept) == len(candidates):
                    self._published = kept
                    return
            candidates = kept

    @property
    def decided(self) -> set[Fix]:
        """The fixes that are published, or left out on purpose. Others ran out of runs."""
        return {*self._published, *(fix for fix in self._proofs if not self._is_wanted(fix))}

    def with_patches(self, result: ScanResult, every_fix: Sequence[Fix], patcher: Patcher) -> ScanResult:
        """The result with the safe and the unproven patch, their sites, and each rule's verdict."""
        search, proofs, decided = self.search, self._proofs, self.decided
        fixed = search.apply(self._published)
        applied = [fix for fix in self._published if fix not in fixed.unapplied]
        unproven = [fix for fix in proofs if fix in decided and not proofs[fix].evidence]
        withheld = [fix for fix in unproven if fix in search.withheld]
        search.withheld.difference_update(withheld)
        with_unproven = search.apply([*self._published, *withheld])
        return replace(
            with_safe_patch(result, fixed, patcher),
            safe_sites=safe_sites(applied, self.coverage, proofs),
            unproven_patch=patcher.between(fixed.changes, with_unproven.changes) if withheld else "",
            unproven_sites=unproven_sites(withheld, self.coverage, proofs),
            rules=rule_results(every_fix, result.findings, decided, applied, fixed.left_behind, unproven),
        )

    def _check(self, candidates: Sequence[Fix]) -> None:
        """Look at the files as they would be published, with everything but the tests."""
        if not (self.ladder and candidates) or self.plan.include_unproven:
            return
        changes = self.search.apply(candidates).changes
        self.search.files_without_follow_ups |= self.ladder.files_with_stray_changes(candidates, changes)
        objections = self.merging.objections(candidates, self.search.apply) if self.merging else {}
        self._doubts |= objections
        if not objections:
            self.hear(self.ladder.check_again(candidates))

    def _chosen(self, fixes: Collection[Fix]) -> list[Fix]:
        """Those of these fixes that belong in the safe patch, by all that is known now."""
        guilty = self.search.guilty()
        grounds = self._grounds()
        for fix in fixes:
            doubt = self._doubts.get(fix)
            self._proofs[fix] = Proof(reason=doubt) if doubt else grounds.proof_of(fix, self.coverage[fix])
        for fix in self._doubts.keys() - set(fixes):
            self._proofs[fix] = Proof(reason=self._doubts[fix])
        for fix in guilty:
            self._proofs.pop(fix, None)
        chosen = [fix for fix in fixes if fix not in guilty and self._is_wanted(fix)]
        self.search.withheld = self.coverage.keys() - set(chosen)
        return chosen

    def _is_wanted(self, fix: Fix) -> bool:
        has_enough = bool(self._proofs[fix].evidence) or self.plan.include_unproven
        return has_enough and (self.coverage[fix] in _EXERCISED or not self.plan.exercised_only)

    def _grounds(self) -> Grounds:
        if not self.ladder:
            return Grounds()
        settled = (culprit for culprit in self.search.culprits if culprit.minimal or culprit.confirmed)
        return self.ladder.grounds(
            {rule for culprit in settled for fix in culprit.fixes for rule in fix.rules}
        )


def _culprit(harm: Harm) -> Culprit:
    return Culprit(
        harm.fixes,
        harm.changes,
        minimal=True,
        patch=harm.patch,
        confirmed=True,
        fault=(harm.kind, harm.effect),
        before=harm.before,
        after=harm.after,
        witness=harm.witness,
    )
