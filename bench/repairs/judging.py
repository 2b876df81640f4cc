"""Whether a planted bug is a fair one, and what `fixhunt fix` made of it."""

import os
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass

from pydantic import BaseModel

from bench.repairs.bugs import Specimen
from bench.subject import FIXHUNT
from fixhunt.domain.spend import Usage
from fixhunt.errors import FixhuntError
from fixhunt.repair.events.reading import event_from_text
from fixhunt.repair.reported import locate


class Report(BaseModel):
    """The part of `fixhunt fix --json` that is measured."""

    error: str | None = None
    outcome: str | None = None
    patch: str | None = None
    test: str | None = None
    spend: Usage = Usage()


@dataclass(frozen=True)
class Score:
    report: Report
    right: bool = False  # the patch passes the held-back check

    @property
    def reproduced(self) -> bool:
        return self.report.test is not None

    @property
    def fixed(self) -> bool:
        return self.report.outcome == "fixed" and self.right

    @property
    def wrongly_shipped(self) -> bool:
        return self.report.outcome == "fixed" and not self.right


def flaws(specimen: Specimen) -> Iterator[str]:
    bug = specimen.bug
    if specimen.run(bug.trigger).exit != 0:
        yield "the original raises too"
    if specimen.run(bug.check).exit != 0:
        yield "the original fails the check"
    before = specimen.outcomes()
    if not {"passed", "ok"} & set(before.values()):
        yield "the package's suite doesn't run"
    specimen.plant()
    if specimen.outcomes() != before:
        yield "the package's suite notices it"
    event = event_from_text(_traceback(specimen))
    if not (event and locate(event, [bug.file])):
        yield f"the trigger gives no traceback through {bug.file}"
    if specimen.run(bug.check).exit == 0:
        yield "it passes the check"


def score(specimen: Specimen) -> Score:
    specimen.plant()
    source = specimen.subject.source
    (error := source.parent / "error.txt").write_text(_traceback(specimen), encoding="utf-8")
    arguments = ["--error", str(error), "--dir", str(source), "--run", specimen.subject.project.run]
    done = subprocess.run(
        [FIXHUNT, "fix", "--json", *arguments], env=specimen.environ, capture_output=True, text=True
    )
    if not done.stdout:
        raise FixhuntError("fixhunt fix printed nothing.", detail=done.stderr)
    report = Report.model_validate_json(done.stdout)
    if report.outcome != "fixed":
        return Score(report)
    # Inside some other repository, git would pass over the patch's paths in silence.
    environ = os.environ | {"GIT_CEILING_DIRECTORIES": str(source.parent)}
    applied = subprocess.run(["git", "apply"], cwd=source, env=environ, input=(report.patch or "").encode())
    return Score(report, applied.returncode == 0 and specimen.run(specimen.bug.check).exit == 0)


def _traceback(specimen: Specimen) -> str:
    return specimen.run(specimen.bug.trigger).stderr.decode(errors="replace")
