"""What the warden is told about a run."""

import marshal


class Plan:
    """Plain values, since the warden would take longer to import `dataclasses` than to start."""

    def __init__(
        self,
        *,
        argv: list[bytes],
        cwd: bytes,
        env: dict[bytes, bytes],
        readable: list[bytes],
        listable: list[bytes],
        writable: list[bytes],
        shared_memory: bytes,
        abi: int,
        syscall_filter: bytes,
        syscall_names: dict[int, str],
        has_host_network: bool,
        doors: dict[int, tuple[int, int]],
    ) -> None:
        self.argv = argv
        self.cwd = cwd
        self.env = env
        self.readable = readable
        self.listable = listable  # folders whose names may be read, but not their files
        self.writable = writable
        self.shared_memory = shared_memory  # the folder that stands in for /dev/shm
        self.abi = abi  # the version of Landlock to use
        self.syscall_filter = syscall_filter
        self.syscall_names = syscall_names  # of the calls that the filter hands to the warden
        self.has_host_network = has_host_network
        self.doors = doors  # by the port that the run dials, the real port and inode of a proxy's socket

    def encoded(self) -> bytes:
        return marshal.dumps(vars(self))

    @staticmethod
    def decoded(encoded: bytes) -> "Plan":
        return Plan(**marshal.loads(encoded))
