"""Reading the commands of a project's CI workflows and makefile, without running either.

Both are programs, so this is a guess at what they do: good for finding the test command and its
variables, which a run on the unmodified project then confirms.
"""

import re
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any

import yaml

from fixhunt.project import Project, table

UNKNOWN = "$?"  # stands for a value that only CI or a shell could work out

_MAX_SCRIPT_CHARS = 200_000
_MAX_STEPS = 200
_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=(.*)", re.DOTALL)
_SHELL_WORDS = ("then", "else", "do", "time", "exec", "env", "xvfb-run")
_NOT_THE_SUITE = re.compile(
    r"(?i)lint|docs?\b|release|publish|deploy|bench|fuzz|e2e|integration|nightly|downstream|wheel|windows"
)


@dataclass(frozen=True, slots=True)
class ShellStep:
    """One simple command. A word or value that holds `$` could not be worked out."""

    words: tuple[str, ...]
    env: Mapping[str, str] = field(default_factory=dict)
    folder: str = "."


def steps_in(script: str, env: Mapping[str, str] | None = None, folder: str = ".") -> list[ShellStep]:
    """The simple commands of a shell script, in order, each with the variables set for it."""
    steps, exported = [], dict(env or {})
    for words in _simple_commands(script[:_MAX_SCRIPT_CHARS]):
        own = {}
        while words and (words[0] in (*_SHELL_WORDS, "export") or _ASSIGNMENT.fullmatch(words[0])):
            name, is_assignment, value = words.pop(0).partition("=")
            if is_assignment:
                own[name] = value
        if not words:
            exported |= own
        elif words[0] == "cd" and len(words) == 2:
            folder = str(PurePosixPath(folder, words[1]))
        else:
            steps.append(ShellStep(tuple(words), exported | own, folder))
    return steps[:_MAX_STEPS]


def _simple_commands(script: str) -> Iterator[list[str]]:
    for line in script.replace("\\\n", " ").splitlines():
        lexer = shlex.shlex(
            re.sub(r"\$\([^()]*\)|`[^`]*`", UNKNOWN, line), posix=True, punctuation_chars=True
        )
        lexer.whitespace_split = True
        try:
            tokens = list(lexer)
        except ValueError:  # a quotation that goes on in the next line
            continue
        words: list[str] = []
        redirected = False
        for token in [*tokens, ";"]:
            if token and not token.strip(";&|()"):
                yield words
                words, redirected = [], False
            elif token and not token.strip("<>&"):
                words = words[:-1] if words[-1:] == ["2"] else words
                redirected = True
            elif not redirected:
                words.append(token)


def workflow_jobs(project: Project) -> list[list[ShellStep]]:
    """The `run:` steps of each job, with those jobs first that are likeliest to run the main suite.

    A step's folder is relative to the scanned one, and steps that work outside of it are left out.
    """
    ranked = []
    for file in project.glob(".github/workflows/*.y*ml", upwards=True):
        try:
            workflow = table(yaml.load(project.text(file)[:_MAX_SCRIPT_CHARS], yaml.BaseLoader))
        except (yaml.YAMLError, RecursionError):
            continue
        for name, job in table(workflow.get("jobs")).items():
            title = f"{file.stem} {name}"
            rank = bool(_NOT_THE_SUITE.search(title)), "services" in table(job), "test" not in name
            ranked.append((rank, list(_job_steps(project, workflow, table(job)))))
    return [steps for _, steps in sorted(ranked, key=lambda pair: pair[0]) if steps]


def _job_steps(project: Project, workflow: dict[str, Any], job: dict[str, Any]) -> Iterator[ShellStep]:
    defaults = table(workflow, "defaults", "run") | table(job, "defaults", "run")
    listed = job.get("steps")
    for step in map(table, listed[:_MAX_STEPS] if isinstance(listed, list) else ()):
        script, folder = step.get("run"), (defaults | step).get("working-directory", ".")
        if not (isinstance(script, str) and isinstance(folder, str)):
            continue
        variables = table(workflow, "env") | table(job, "env") | table(step, "env")
        env = {name: _plain(value) for name, value in variables.items() if isinstance(value, str)}
        for found in steps_in(_plain(script), env, _plain(folder)):
            place = PurePosixPath(found.folder)
            if place.is_relative_to(project.subfolder):
                yield ShellStep(found.words, found.env, str(place.relative_to(project.subfolder)))


def _plain(text: str) -> str:
    text = re.sub(r"\$\{\{ *github\.workspace *\}\}|\$\{?(?:GITHUB_WORKSPACE|PWD)\b\}?", ".", text)
    return re.sub(r"\$\{\{.{0,500}?\}\}", UNKNOWN, text)


def make_steps(project: Project, target: str) -> list[ShellStep]:
    """What `make target` would run, after what its prerequisites would. Empty if there is no such target."""
    makefile = project.find("GNUmakefile", "Makefile", "makefile")
    text = project.text(makefile)[:_MAX_SCRIPT_CHARS].replace("\\\n", " ") if makefile else ""
    variables = dict(re.findall(r"(?m)^(?:export +)?(\w+) *[:?]*= *(.*)", text))
    exported = {
        name: variables[name] for name in re.findall(r"(?m)^export +(\w+)", text) if name in variables
    }
    rules = {
        name: (needs.split("#")[0].split(), body)
        for names, needs, body in re.findall(r"(?m)^([\w. -]+):(?!=)(.*)((?:\n\t.*|\n#.*|\n$)*)", text)
        for name in names.split()
    }
    order = [target]
    for name in order:
        order += [need for need in reversed(rules.get(name, ([], ""))[0]) if need not in order]
    steps = []
    for name in reversed(order):
        for line in rules.get(name, ([], ""))[1].splitlines():
            for _ in range(3):  # a variable's value may name further ones
                line = re.sub(r"\$[({](\w+)[)}]", lambda use: variables.get(use[1], ""), line[:2000])
            steps += steps_in(line.lstrip("\t @-+"), exported)
    return steps
