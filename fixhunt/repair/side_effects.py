"""Takes a patch up the evidence ladder, to find what it changes besides the crash."""

import re

from fixhunt.changes.hunks import Hunks
from fixhunt.changes.source import FixSet
from fixhunt.domain.evidence import Evidence
from fixhunt.domain.fix import Changes
from fixhunt.domain.repair import Behavior, SideEffect
from fixhunt.languages.examiner import Case
from fixhunt.proof.ladder import Ladder
from fixhunt.proof.pinning import Doubt, Harm, Pinner
from fixhunt.proof.runner import ProgramRunner
from fixhunt.repair.workbench import RepairWorkbench
from fixhunt.trial.patch import Patcher

MAX_SIDE_EFFECTS = 5


def compare(fix: Changes, test: Changes, error_class: str, workbench: RepairWorkbench) -> Behavior:
    """Compare the project with and without the fix, on inputs for which it worked without it."""
    environment, trials = workbench.environment, workbench.trials
    workspace, fix, test = environment.workspace, workbench.masked(fix), workbench.masked(test)
    hunks = Hunks(fix, workspace.read)
    fix_set = FixSet(environment=environment, fixes=hunks.fixes, apply=hunks.apply, independent=False)

    def read(file: str) -> bytes | None:
        """With the regression test, so that the calls are also made on inputs near its own."""
        return test[file] if file in test else workspace.read(file)

    in_old_files = [hunk for hunk in hunks.fixes if workspace.read(hunk.file) is not None]
    examiner = environment.language.examiner(workspace.project, {*workspace.files, *test}, read, in_old_files)
    if not examiner:
        return Behavior()
    probed = trials.probe({**test, **examiner.probe.changes}, examiner.probe.env).result().reports
    loaded = {hunk.file for hunk, tests in examiner.probe.read(probed).tests.items() if tests}

    def shows_the_error(case: Case) -> bool:
        """The ladder keeps a case that raises on purpose. With the reported error, it is the bug."""
        return bool(re.search(rf"\b(?:raised|throws|rejects)\b.*\b{re.escape(error_class)}\b", case.outcome))

    runner = ProgramRunner(environment, workbench.jobs, examiner.programs)
    patcher = Patcher(workspace.read, workspace.project.subfolder, workspace.modes)
    pinner = Pinner(runner=runner, apply=hunks.apply, patcher=patcher, whole=fix)
    ladder = Ladder(fix_set, examiner, trials, pinner, shows_the_error)
    rulings = [each for each in ladder.climb(hunks.fixes, probed, loaded) if _is_a_difference(each)]
    ran = ladder.grounds(()).ran
    effects = dict.fromkeys(_side_effect(each, workbench) for each in rulings)
    return Behavior(
        side_effects=tuple(effects)[:MAX_SIDE_EFFECTS],
        compared=tuple(step for step in (Evidence.VALUES, Evidence.CALLS) if ran.get(step)),
    )


def _is_a_difference(ruling: Harm | Doubt) -> bool:
    """Other doubts say that a check could not run, or what a part of the patch would do by itself."""
    return isinstance(ruling, Harm) or (bool(ruling.fixes) and "differ" in ruling.reason)


def _side_effect(ruling: Harm | Doubt, workbench: RepairWorkbench) -> SideEffect:
    hide = workbench.sources.veil.hide
    if isinstance(ruling, Doubt):
        site = ruling.fixes[0].sites[0]
        return SideEffect(hide(f"With the change at `{site.file}:{site.line}`, {ruling.reason}."))
    witness = ruling.witness
    return SideEffect(*map(hide, (ruling.effect, witness.command, witness.before, witness.after)))
