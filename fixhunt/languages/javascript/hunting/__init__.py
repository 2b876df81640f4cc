"""Generating JavaScript programs."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

from fixhunt.errors import FixhuntError
from fixhunt.languages.dialect import ENV, Dialect, Ending, ProgramHost, QuickRun
from fixhunt.languages.javascript.evidence.standalone import standalone
from fixhunt.languages.javascript.hunting import harness, mutate
from fixhunt.languages.javascript.hunting import reductions as reduce

_SCRIPTS = ("runner.cjs", "host.cjs", "realm.cjs", "snapshot.cjs")
_NODE = ("node", "--experimental-vm-modules", "--no-warnings", "--max-old-space-size=256")
_SECONDS, _SECONDS_PER_PROGRAM = 10.0, 0.05
_READY = b"ready"


def run_all(host: ProgramHost, programs: Sequence[str]) -> list[QuickRun]:
    seen: list[QuickRun] = []
    while len(seen) < len(programs):
        seen += _until_one_kills_node(host, programs[len(seen) :])
    return seen


def _until_one_kills_node(host: ProgramHost, programs: Sequence[str]) -> list[QuickRun]:
    files = {name: Path(__file__).with_name(name).read_bytes() for name in _SCRIPTS}
    with host.folder(files | {"programs.json": json.dumps(list(programs)).encode()}) as copy:
        timeout = _SECONDS + _SECONDS_PER_PROGRAM * len(programs)
        done = copy.run([*_NODE, _SCRIPTS[0], "programs.json"], timeout=timeout, env=ENV)
        first, *lines = (copy.read_back("results.jsonl") or b"").split(b"\n")
    if first != _READY:
        raise FixhuntError("Node did not start to run programs.", detail=done.stderr.decode(errors="replace"))
    seen = [QuickRun(Ending(ending), output, error) for ending, output, error in map(json.loads, lines[:-1])]
    if len(seen) < len(programs):
        seen.append(QuickRun(Ending.HANG) if done.exit is None else QuickRun(Ending.ERROR, error="crash"))
    return seen


DIALECT = Dialect(
    extension=".js",
    fences=("js", "javascript", "cjs", "mjs"),
    batch=360,
    introspection=re.compile(r"\.(?:stack|callee|caller)\b|\bFunction\.prototype\.toString\b|\beval\("),
    runnable=harness.runnable,
    mutants=mutate.mutants,
    reductions=reduce.reductions,
    run_all=run_all,
    standalone=standalone,
)
