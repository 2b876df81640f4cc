"""A linter and its language's runtime in an empty workspace, where programs are tried."""

import os
import re
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from pathlib import Path

from fixhunt.domain.finding import Companion
from fixhunt.domain.observation import Observation
from fixhunt.errors import FixhuntError
from fixhunt.languages.compiler import Compiler
from fixhunt.languages.dialect import BUILD_SECONDS, ENV
from fixhunt.languages.program_files import entry_of, side_by_side, with_companion
from fixhunt.languages.registry import compiler_of
from fixhunt.linters.extras import install_extras, install_packages
from fixhunt.linters.linter import Linter
from fixhunt.linters.release import choose_release, install, own_build
from fixhunt.linters.rules import Rule, Selection, one_rule
from fixhunt.linters.spec import Program, ToolSpec
from fixhunt.linters.specs import load_spec, load_specs, spec_named
from fixhunt.linters.template import Argument, expand
from fixhunt.sandbox import choose_sandbox
from fixhunt.sandbox.command import Completed, Mount
from fixhunt.settings import Settings
from fixhunt.trial.layer import PROJECT
from fixhunt.trial.normalize import normalize
from fixhunt.trial.opening import opened
from fixhunt.trial.tree import listing, memory_folder
from fixhunt.trial.workspace import Copy, Workspace

RUN_SECONDS = 10.0
OUTPUT_LIMIT = 1024 * 1024
# A traceback through the standard library would bring this machine's folders into a public report.
_RUNTIME_FOLDER = re.compile(r'(?<=File ")/[^"\n]*?(?=/lib/python\d)')
_PACKAGES_FOLDER = re.compile(r"(?<![^\s('\"])[^\s('\"]*/linters/extras/\w+/")
_INSTALLING = threading.Lock()  # or each thread of a sweep would download the same packages


@dataclass(frozen=True, slots=True)
class ToolChoice:
    tool: str | None = None
    tool_file: Path | None = None
    tool_version: str | None = None
    tool_path: Path | None = None  # a build of one's own
    no_sandbox: bool = False
    service: bool = False  # programs then see nothing of the operator's own
    plugins: tuple[str, ...] = ()

    def require_one_release(self) -> None:
        if self.tool_path and self.tool_version:
            raise FixhuntError("--tool-path and --tool-version contradict each other.")


@dataclass(frozen=True, slots=True)
class Source:
    """A program as it is examined: the file that the linter fixes, and any others."""

    file: str
    text: bytes
    companions: tuple[Companion, ...] = ()

    @property
    def files(self) -> dict[str, bytes]:
        return {self.file: self.text} | {each.file: each.text.encode() for each in self.companions}

    @property
    def texts(self) -> dict[str, str]:
        return _decoded(self.files)

    @property
    def entry(self) -> str:
        return entry_of(self.file, self.companions)

    def having(self, text: bytes) -> "Source":
        return Source(self.file, text, self.companions)

    def adding(self, companion: Companion) -> "Source":
        return Source(self.file, self.text, with_companion(self.companions, companion))


class RunPhase(Enum):
    SYNTAX = auto()
    BUILD = auto()
    RUN = auto()


@dataclass(frozen=True, slots=True)
class ProgramRun:
    stage: RunPhase  # the last one reached
    observation: Observation
    writes: bool = False  # it changed its folder, so a second run there may go otherwise


@dataclass(frozen=True)
class Workbench:
    """One release of a linter, and the commands that build and run programs in its language."""

    linter: Linter
    program: Program
    workspace: Workspace
    located: Mapping[str, str]  # the path of a program that PATH finds only through a slow shim
    settings: Settings

    @cached_property
    def catalog(self) -> list[Rule]:
        with self.workspace.copy({}) as copy:
            return self.linter.catalog(copy, isolated=True, quick=True)

    @cached_property
    def runtime(self) -> str:
        """Such as "Python 3.11.7"."""
        with self.workspace.copy({}) as copy:
            run = self._observe(copy, self.program.version, "", BUILD_SECONDS)
        name = expand(self.program.version, {})[0]
        line = (run.stdout or run.stderr).strip().partition("\n")[0]
        if run.exit != 0 or not line:
            raise FixhuntError(
                f"{name} is needed to run programs, and did not start.", "Install it.", run.stderr
            )
        return f"{name} {line}" if re.match(r"v?\d", line) else line

    def rule_named(self, name: str) -> Rule:
        return one_rule(self.catalog, name, str(self.linter))

    def selection(self, rules: Sequence[Rule], *, unsafe: bool) -> Selection:
        version = re.search(r"\d+\.\d+", self.runtime)
        return Selection(tuple(rules), isolated=True, unsafe=unsafe, runtime=version[0] if version else None)

    def compiler_of(self, files: Iterable[str]) -> Compiler | None:
        """The language's compiler, if these files can't run without it."""
        compiler = compiler_of(self.linter.spec.language)
        is_needed = compiler and any(file.endswith(compiler.extensions) for file in files)
        return compiler if is_needed and not self.program.build else None

    def runtime_of(self, program: Source) -> str:
        compiler = self.compiler_of(program.files)
        return f"{compiler.name} and {self.runtime}" if compiler else self.runtime

    def configured(self, program: Source) -> list[Source]:
        """The program with each configuration that it may compile under, strictest first."""
        compiler = self.compiler_of(program.files)
        configurations = compiler.configurations(program.texts) if compiler else []
        return [program.adding(each) for each in configurations if each.file not in program.files] or [
            program
        ]

    def side_by_side(self, programs: Sequence[str], extension: str) -> tuple[dict[str, bytes], list[str]]:
        """The files of many programs for one call of the linter, and the path of each one's first file."""
        files, firsts = side_by_side(programs, extension)
        if compiler := self.compiler_of(files):
            # A rule that asks for types takes them from the compiler's configuration.
            strictest = next(compiler.configurations(_decoded(files)))
            files[strictest.file] = strictest.text.encode()
        return files, firsts

    def attempt(self, program: Source, timeout: float = RUN_SECONDS, *, times: int = 1) -> list[ProgramRun]:
        """Check the syntax, build and run. Each of several runs starts from a clean folder."""
        if compiler := self.compiler_of(program.files):
            return self._compile_and_run(compiler, program, timeout, times)
        entry = program.entry
        with self.workspace.copy(program.files) as copy:
            for stage, command, file in [
                (RunPhase.SYNTAX, self.program.syntax, program.file),
                (RunPhase.BUILD, self.program.build, entry),
            ]:
                seen = self._observe(copy, command, file, BUILD_SECONDS) if command else None
                if seen and seen.exit != 0:
                    return [ProgramRun(stage, seen)]
            built = copy.read_back(_output(entry)) if self.program.build else None
        files = program.files | ({_output(entry): built} if built else {})
        return [self._run(entry, files, timeout) for _ in range(times)]

    def folder(self, files: Mapping[str, bytes]) -> AbstractContextManager[Copy]:
        return self.workspace.copy(files)

    def compiler(self, file: str, output: str) -> list[str]:
        """The command that builds a file as programs are built."""
        return expand(self.program.build or (), {"file": file, "output": output})

    def interpreter(self, script: str) -> list[str]:
        """The command that runs a script as programs are run."""
        return self._direct(expand(self.program.run, {"file": script, "output": ""}))

    def installed(self, packages: Sequence[str]) -> Path:
        """The folder that holds these packages from npm."""
        with _INSTALLING:
            return install_packages(packages, self.settings)

    def plain_commands(self, program: Source) -> list[list[str]]:
        """How a person would build and run the program."""
        if compiler := self.compiler_of(program.files):
            names = {"file": compiler.output(program.entry), "output": ""}
            return [[*compiler.command], expand(self.program.run, names)]
        names = {"file": program.entry, "output": f"./{_output(program.entry)}"}
        return [expand(each, names) for each in (self.program.build, self.program.run) if each]

    def _compile_and_run(
        self, compiler: Compiler, program: Source, timeout: float, times: int
    ) -> list[ProgramRun]:
        installed = self.installed(compiler.packages)
        with self.workspace.copy(program.files) as copy:
            done = compiler.compile(copy, installed, checked=True)
            if done.exit != 0:
                parses = compiler.compile(copy, installed, checked=False).exit == 0
                return [ProgramRun(RunPhase.BUILD if parses else RunPhase.SYNTAX, _observation(done, copy))]
            # A compiler that checks no types lets some code through that the runtime refuses.
            if self.program.syntax:
                seen = self._observe(copy, self.program.syntax, compiler.output(program.file), BUILD_SECONDS)
                if seen.exit != 0:
                    return [ProgramRun(RunPhase.BUILD, seen)]
            outputs = {path: copy.read_back(path) for path in map(compiler.output, program.files)}
        files = program.files | {path: text for path, text in outputs.items() if text is not None}
        return [self._run(compiler.output(program.entry), files, timeout, compiler) for _ in range(times)]

    def _direct(self, argv: list[str]) -> list[str]:
        return [self.located.get(argv[0], argv[0]), *argv[1:]]

    def _run(
        self, file: str, files: Mapping[str, bytes], timeout: float, compiler: Compiler | None = None
    ) -> ProgramRun:
        with self.workspace.copy(files) as copy:
            folder = copy.mirror.top / PROJECT
            if _output(file) in files:
                (folder / _output(file)).chmod(0o700)
            paths = listing(folder).keys()
            seen = self._observe(copy, self.program.run, file, timeout, compiler)
            same = listing(folder).keys() == paths and all(copy.read_back(f) == files[f] for f in files)
        return ProgramRun(RunPhase.RUN, seen, writes=not same)

    def _observe(
        self,
        copy: Copy,
        command: Sequence[Argument],
        file: str,
        timeout: float,
        compiler: Compiler | None = None,
    ) -> Observation:
        # Tracebacks repeat the name, so it is guarded only where it could be taken for an option.
        named = file if file[:1].isalnum() else f"./{file}"
        argv = expand(command, {"file": named, "output": f"./{_output(file)}"})
        env, mounts = ENV, []
        if compiler:
            installed = self.installed(compiler.packages)
            env, mounts = ENV | compiler.variables(installed), [Mount(installed, installed)]
        done = copy.run(
            self._direct(argv), timeout=timeout, env=env, mounts=mounts, output_limit=OUTPUT_LIMIT
        )
        return _observation(done, copy)


def _observation(done: Completed, copy: Copy) -> Observation:
    stdout, stderr = (normalize(stream, str(copy.cwd)) for stream in (done.stdout, done.stderr))
    stderr = _PACKAGES_FOLDER.sub("", _RUNTIME_FOLDER.sub("<runtime>", stderr))
    return Observation(done.exit, _PACKAGES_FOLDER.sub("", stdout), stderr, done.timed_out, done.seconds)


def _decoded(files: Mapping[str, bytes]) -> dict[str, str]:
    return {file: text.decode(errors="replace") for file, text in files.items()}


def _output(file: str) -> str:
    return f"{Path(file).stem}.out"


def chosen_spec(choice: ToolChoice, settings: Settings, file: str = "") -> ToolSpec:
    """The spec of the chosen linter. Without a name, the file's extension decides."""
    specs = load_specs(settings, choice.tool_file)
    if choice.tool:
        return spec_named(specs, choice.tool)
    if choice.tool_file:
        return load_spec(choice.tool_file)
    fitting = [spec for spec in specs.values() if spec.is_code(file)]
    if len(fitting) != 1:
        raise FixhuntError(
            "Which linter?", f"Name one of {', '.join(s.id for s in fitting or specs.values())} with --tool."
        )
    return fitting[0]


@contextmanager
def open_workbench(spec: ToolSpec, choice: ToolChoice, settings: Settings) -> Iterator[Workbench]:
    if spec.program is None:
        raise FixhuntError(
            f"The spec of {spec.id} does not say how to run a program.", "Add `program` to it."
        )
    sandbox = choose_sandbox(no_sandbox=choice.no_sandbox, service=choice.service, forced=settings.sandbox)
    if problem := sandbox.obstacle:
        remedy = f"{problem.remedy} Or pass --no-sandbox to run programs with all of your own access."
        raise FixhuntError(problem.cause, remedy, problem.detail)
    with opened(
        None, settings, service=choice.service, unconfined=not sandbox.confined, scratch_in=memory_folder()
    ) as workspace:
        release = (
            own_build(spec, choice.tool_path)
            if choice.tool_path
            else choose_release(spec, workspace.project, settings, choice.tool_version)
        )
        install(spec, release)
        linter = Linter(spec, release, install_extras(spec, release, choice.plugins, settings))
        yield Workbench(linter, spec.program, workspace, _locate(spec.program, workspace), settings)


def _locate(program: Program, workspace: Workspace) -> dict[str, str]:
    if not program.locate:
        return {}
    with workspace.copy({}) as copy:
        argv = expand(program.locate, {})
        done = copy.run(argv, timeout=BUILD_SECONDS)
    path = os.fsdecode(done.stdout).strip()
    return {argv[0]: path} if done.exit == 0 and path else {}
