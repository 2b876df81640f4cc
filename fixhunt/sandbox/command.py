"""What a sandbox is asked to run, and what comes back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Literal, Protocol

BackEnd = Literal["bubblewrap", "landlock"]


class Network(StrEnum):
    OFF = "off"
    OUTBOUND = "outbound"  # through the proxy, which applies the policy
    HOST = "host"


@dataclass(frozen=True, slots=True)
class Mount:
    source: Path
    target: Path
    writable: bool = False


@dataclass(frozen=True, slots=True)
class Command:
    argv: Sequence[str]
    cwd: Path
    timeout: float
    mounts: Sequence[Mount] = ()  # in any order: a deeper target lies over a shallower one
    env: Mapping[str, str] = field(default_factory=dict)  # laid over the sandbox's own environment
    network: Network = Network.OFF
    output_limit: int = 8 * 1024 * 1024  # bytes kept of each stream


@dataclass(frozen=True, slots=True)
class Completed:
    exit: int | None  # None when stopped at a limit; 128 + N after signal N; 127 for a missing program
    stdout: bytes
    stderr: bytes
    seconds: float
    timed_out: bool = False
    limit_hit: str | None = None  # the other cap that stopped it, such as "wrote more than 8 MB of output"


@dataclass(frozen=True, slots=True)
class Cap:
    name: str
    enforcement: str  # how far this host enforces it


class Sandbox(Protocol):
    @property
    def confined(self) -> bool:
        """Whether commands are kept from the host's files and network. False for the fallback."""

    @property
    def can_mount(self) -> bool:
        """Whether a mount appears at its target. If not, commands see the host's own paths."""

    @property
    def home(self) -> Path:
        """HOME inside. It is empty unless a command mounts something there."""

    @property
    def environ(self) -> Mapping[str, str]:
        """The variables that every command starts with."""

    @property
    def environments(self) -> Sequence[Path]:
        """The user's package folders outside the project, which are read-only unless mounted over."""

    @property
    def concealed(self) -> Sequence[Path]:
        """The host's paths that no command may read, even inside a folder that it sees."""

    def run(self, command: Command) -> Completed:
        """Run a command, and leave no process of it behind. Thread-safe."""

    def close(self) -> None:
        """Stop every running command, whose `run` then raises `SandboxClosedError`, as do later calls."""


class SandboxClosedError(Exception):
    pass
