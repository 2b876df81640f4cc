"""A scan's whole search, over a made-up suite whose every run is known."""

import json
import random
from concurrent.futures import Future
from dataclasses import dataclass, field
from pathlib import Path
from types import SimpleNamespace

from fixhunt.changes.source import FixSet
from fixhunt.domain.finding import Site
from fixhunt.domain.fix import Edit, Fix, Fixed
from fixhunt.domain.observation import Observation, Outcome
from fixhunt.domain.result import Problem, ScanResult
from fixhunt.errors import FixhuntError
from fixhunt.languages import language as languages
from fixhunt.languages.language import OUTSIDE_RUNNER, Reach
from fixhunt.planning.config import RepositoryConfig
from fixhunt.planning.options import ScanOptions
from fixhunt.planning.plan import CheckoutPlan
from fixhunt.sandbox.command import Network
from fixhunt.scanning import experiment
from fixhunt.scanning.plan import ScanPlan
from fixhunt.scanning.timing import Deadline
from fixhunt.trial.progress import Progress, ResultBuilder
from fixhunt.trial.shell import Shell
from fixhunt.trial.trials import Probed, Trials

STEP = "the step after the tests"
FIXED = b"fixed"


@dataclass
class Test:
    __test__ = False

    name: str
    runs: set = field(default_factory=set)  # files, each of which has one fix
    broken_by: set = field(default_factory=set)
    fails: float = 0  # how often, by itself
    ids: str = "steady"  # or "parameters", "overlapping" or "names": the part that is random

    def draw_ids(self, chance):
        match self.ids:
            case "parameters":
                return [f"{self.name}[{chance.random()}]" for _ in range(3)]
            case "overlapping":
                return [f"{self.name}[{number}]" for number in chance.sample(range(5), 3)]
            case "names":
                return [f"{self.name}_{chance.getrandbits(40)}"]
        return [self.name]


@dataclass
class Suite:
    rules: dict  # by file
    tests: list
    step: Test | None = None  # runs only if every test passed
    fail_fast: bool = False
    command: str = "test"
    seed: int = 0
    log: list = field(default_factory=list)  # of each run: the fixed files, and the names of what ran

    def __post_init__(self):
        self.chance = random.Random(self.seed)

    def run(self, fixed, only):
        outcomes, ran, failed = {}, {}, False
        for test in self.tests:
            if only and not any(wanted.startswith((test.name, "<")) for wanted in only):
                continue
            for name in test.draw_ids(self.chance):
                if not (failed and self.fail_fast):
                    fails = bool(test.broken_by & fixed) or self.chance.random() < test.fails
                    outcomes[name] = Outcome.FAILED if fails else Outcome.PASSED
                    ran[name], failed = test, failed or fails
        if self.step and not failed:
            ran[OUTSIDE_RUNNER], failed = self.step, bool(self.step.broken_by & fixed)
        self.log.append((fixed, {test.name for test in ran.values()}))
        return Observation(int(failed), "", "", outcomes=outcomes), ran


def random_suite(seed):
    chance = random.Random(seed)
    files = [f"f{number}.py" for number in range(chance.choice([2, 6, 20]))]

    def test(name):
        runs = set(chance.sample(files, chance.randint(1, 2)))
        broken_by = {min(runs)} if chance.random() < 0.25 else set()
        ids = chance.choice(["steady"] * 6 + ["parameters", "overlapping", "names"])
        return Test(name, runs, broken_by, ids=ids)

    tests = [test(f"test_{letter}") for letter in "abcde"]
    for number in range(chance.choice([0, 1, 1, 2])):
        flaky = Test(f"test_flaky{number}", set(chance.sample(files, 1)), fails=chance.choice([0.2, 0.4]))
        tests.insert(chance.randint(1, len(tests)), flaky)
    step = test(STEP) if chance.random() < 0.4 else None
    command = chance.choice(["test && step", "make check"]) if step else "test"
    return Suite(dict.fromkeys(files, "R"), tests, step, chance.random() < 0.5, command, seed)


class Inline:
    """Runs in the caller's thread, so that a seed gives the same runs every time."""

    def __init__(self, _workers):
        pass

    def submit(self, function, *arguments):
        future = Future()
        future.set_result(function(*arguments))
        return future

    def shutdown(self, **_):
        pass


class TextPatcher:
    """In place of git, which would take most of the time."""

    def __init__(self, read, *_):
        self.read = read

    def make(self, changes):
        return json.dumps(sorted(changes)) if changes else ""

    def applied(self, patch, _files):
        return dict.fromkeys(json.loads(patch or "[]"), FIXED)


def simulate(suite, monkeypatch, accepted=(), **options):
    fixes = [
        Fix((Site(file, 1, 1, 1, rule),), (Edit(0, 0, FIXED),), 0, 0) for file, rule in suite.rules.items()
    ]

    def run(trials, changes, only, _timeout, *_instrumented):
        trials.runs += 1
        observation, ran = suite.run({file for file in changes if changes[file] == FIXED}, only)
        return Probed(observation, ran)

    def read_probe(ran):
        reached = {fix: frozenset(name for name in ran if fix.file in ran[name].runs) for fix in fixes}
        return Reach(True, reached)

    class Language(languages.Language):
        def probe(self, *_):
            return SimpleNamespace(changes={}, env={}, read=read_probe)

    def baselines(trials, _environment):
        return [run.result() for run in experiment.start_baselines(trials)]

    monkeypatch.setattr(Trials, "_run", run)
    monkeypatch.setattr("fixhunt.trial.baseline.ThreadPoolExecutor", Inline)
    monkeypatch.setattr(experiment, "Patcher", TextPatcher)
    monkeypatch.setattr(experiment, "working_baselines", baselines)
    workspace = SimpleNamespace(
        read=lambda _: b"",
        files=list(suite.rules),
        modes={},
        mount_at=Path("/project"),
        project=SimpleNamespace(subfolder=Path()),
        sandbox=SimpleNamespace(close=lambda: None, confined=False),
    )
    asked = ScanOptions(Path(), no_sandbox=True, **{"budget": 1000, **options})
    config = RepositoryConfig(accept=[{"rule": suite.rules[file], "file": file} for file in accepted])
    plan = ScanPlan(
        checkout=CheckoutPlan.of(asked, SimpleNamespace(sandbox=None), workspace.project, config),
        source=None,
        accept=config.accept,
        each=asked.each,
        minimize=asked.minimize,
        exercised_only=asked.exercised_only,
        tests_only=True,
        include_unproven=True,
        judge=False,
        budget=asked.budget,
        jobs=1,
    )
    record = ResultBuilder(Progress(), ScanResult())
    environment = SimpleNamespace(
        plan=plan.checkout,
        record=record,
        language=Language(),
        workspace=workspace,
        shell=Shell(Network.OFF),
        require_command=lambda: suite.command,
        runtime="",
    )
    fix_set = FixSet(
        environment=environment,
        fixes=fixes,
        apply=lambda some, follow_ups=None: Fixed({fix.file: FIXED for fix in some}),
    )
    try:
        experiment.Experiment(plan, fix_set, record, Deadline(None)).run()
    except FixhuntError as error:
        record.update(problem=Problem.of(error))
    return record.result
