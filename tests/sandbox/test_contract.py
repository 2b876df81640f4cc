"""What every back end promises. Each file, process and socket that a command aims at is the test's own."""

import json
import os
import select
import socket
import subprocess
import sys
import textwrap
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from fixhunt.sandbox import landlock
from fixhunt.sandbox.command import Mount, Network
from fixhunt.sandbox.limits import GB, MB, Limits
from fixhunt.sandbox.warden import kernel
from tests.sandbox.trees import Tree

# Each line of a script is tried by itself, and those that raise no OSError are printed.
TRY_EACH = """
import ctypes, fcntl, json, os, resource, signal, socket, struct, sys
from socket import *
libc = ctypes.CDLL(None, use_errno=True)
def c(result):
    if result < 0:
        raise OSError(ctypes.get_errno(), "")
globals().update(json.loads(sys.argv[2]))
for line in sys.argv[1].splitlines():
    try:
        exec(line)
        print(line)
    except OSError:
        pass
"""


@pytest.fixture(params=["bubblewrap", "landlock", "ABI 4 in Docker", "ABI 2"])
def confined(request, opened, monkeypatch, tmp_path):
    """Opens a sandbox whose commands start in a copy that they may write to."""
    if request.param.startswith("ABI"):
        capped = min(kernel.landlock_abi(), int(request.param.split()[1]))
        monkeypatch.setattr(kernel, "landlock_abi", lambda: capped)
    if "Docker" in request.param:
        docker = (sys.executable, str(Path(__file__).with_name("docker.py")))
        monkeypatch.setattr(landlock, "WARDEN", (*docker, *landlock.WARDEN))
    copy = tmp_path / "copy"
    copy.mkdir()

    def confined(**options):
        session = opened(forced="bubblewrap" if request.param == "bubblewrap" else "landlock", **options)
        session.defaults = {"cwd": copy, "mounts": [Mount(copy, copy, writable=True)]}
        return session

    return confined


def succeeding(session, script, network=Network.OFF, **names):
    lines = textwrap.dedent(script).strip()
    done = session.python(TRY_EACH, lines, json.dumps(names, default=str), network=network)
    assert (done.exit, done.stderr) == (0, b"")
    return done.stdout.decode().splitlines()


def check(session, code, *arguments, **options):
    done = session.python(textwrap.dedent(code), *arguments, **options)
    assert (done.exit, done.stderr.decode()) == (0, "")


@pytest.fixture
def bystander():
    """A process outside the sandbox, which ends at any signal."""
    with subprocess.Popen(["sleep", "60"], env={"TOKEN": "planted"}, start_new_session=True) as process:
        yield process
        process.kill()


def test_secrets_cannot_be_read(confined, home, tmp_path, write, monkeypatch, bystander):
    tools = write(tmp_path / "tools/readme", "public").parent
    key, project = write(tools / "deep/app", "planted"), tmp_path / "project"
    (tools / "link").symlink_to(write(home / "notes", "planted"))
    monkeypatch.setenv("PATH", f"{tools}:/usr/bin:/bin")
    monkeypatch.setenv("GITHUB_WEBHOOK_SECRET", "planted")
    secrets = [key, home / "notes", tools / "link", write(tools / ".env", "planted")]
    session = confined(project=project, hidden=[key, tools / "data"])
    secrets += [write(tools / "data/db", "planted"), write(project / "code.py", "planted")]
    secrets += [f"/proc/{bystander.pid}/{name}" for name in ("environ", f"root{key}")]
    done = session.sh('env; cat "$@"; for f; do ln "$f" linked; cat linked; done', tools / "readme", *secrets)
    assert b"public" in done.stdout
    assert b"planted" not in done.stdout


def test_nothing_outside_the_copy_changes(confined, tmp_path, write, monkeypatch):
    def state():
        status = file.stat()
        return status.st_ctime_ns, status.st_mtime_ns, file.read_text(), os.listdir(file.parent)

    file = write(tmp_path / "tools/file", "before")
    monkeypatch.setenv("PATH", f"{file.parent}:/usr/bin:/bin")
    (tmp_path / "copy/link").symlink_to(file)
    before = state()
    attempts = """
        open(file, "a")
        open("link", "w")
        open(file + ".new", "w")
        os.truncate(file, 0)
        os.open(file, os.O_RDONLY | os.O_TRUNC)
        os.unlink(file)
        os.rename(file, "taken")
        os.link(file, "taken")
        os.chmod(file, 0o777)
        os.chmod("link", 0o777)
        os.chmod("../tools/file", 0o777)
        os.chmod(os.open(file, os.O_RDONLY), 0o777)
        os.chmod(f"/proc/self/fd/{os.open(file, os.O_PATH)}", 0o777)
        os.chmod("file", 0o777, dir_fd=os.open(os.path.dirname(file), os.O_PATH))
        c(libc.syscall(452, -100, file.encode(), 0o777, 0))
        os.chown(file, os.getuid(), os.getgid())
        os.utime(file, (0, 0))
        os.utime(os.open(file, os.O_RDONLY))
        os.setxattr(file, "user.a", b"b")
        fcntl.ioctl(os.open(file, os.O_RDONLY), 0x40086602, struct.pack("l", 0x80040))
        socket(AF_UNIX).bind(file + ".socket")
        c(os.access(file, os.W_OK) - 1)
    """
    assert succeeding(confined(), attempts, file=file) == []
    assert state() == before


def test_ordinary_work_on_files_succeeds(confined):
    code = """
        import multiprocessing, os, pty, shutil, subprocess, tempfile
        os.makedirs("a/b")
        open("a/b/file", "w").write("text")
        os.symlink("a/b/file", "link")
        os.chmod("link", 0o750)
        os.utime("link", ns=(1, 2))
        os.utime("link", (3, 4), follow_symlinks=False)
        os.chown("link", -1, os.getgid())
        shutil.copy2("link", os.path.expanduser("~/kept"))
        os.rename("a/b/file", "file")
        subprocess.run("cp -a file same && tar cf all.tar same && tar xf all.tar", shell=True, check=True)
        for file in ("same", os.path.expanduser("~/kept")):
            assert (os.stat(file).st_mode & 0o777, int(os.stat(file).st_mtime)) == (0o750, 0)
        assert os.lstat("link").st_mtime == 4 and os.access("file", os.W_OK)
        os.truncate("file", 1)
        tempfile.TemporaryFile()
        with multiprocessing.Pool(1) as pool:  # its locks lie in /dev/shm
            assert pool.map(abs, [-1]) == [1]
        near, far = pty.openpty()
        os.write(far, b"a")
        assert os.read(near, 1) == b"a"
    """
    check(confined(), code)


def test_the_hosts_shared_memory_and_terminals_are_out_of_reach(confined):
    shared = Path("/dev/shm", uuid.uuid4().hex)
    shared.write_text("planted")
    near, far = os.openpty()
    try:
        attempts = """
            open(shared)
            open(shared, "r+")
            os.unlink(shared)
            os.open(terminal, os.O_RDWR | os.O_NOCTTY)
        """
        assert succeeding(confined(), attempts, shared=shared, terminal=os.ttyname(far)) == []
    finally:
        shared.unlink()
        os.close(near)
        os.close(far)


def test_another_process_cannot_be_signalled_traced_or_slowed(confined, bystander):
    attempts = """
        os.kill(pid, signal.SIGTERM)
        os.killpg(pid, signal.SIGTERM)
        c(libc.tgkill(pid, pid, signal.SIGTERM))
        c(libc.sigqueue(pid, signal.SIGTERM, None))
        signal.pidfd_send_signal(os.pidfd_open(pid), signal.SIGTERM)
        c(libc.ptrace(0x4206, pid, 0, 0))
        open(f"/proc/{pid}/mem", "rb")
        os.readlink(f"/proc/{pid}/fd/1")
        open(f"/proc/{pid}/oom_score_adj", "w")
        resource.prlimit(pid, resource.RLIMIT_NOFILE, (0, 0))
        os.setpriority(os.PRIO_PROCESS, pid, 19)
        os.sched_setaffinity(pid, os.sched_getaffinity(0))
    """
    session = confined()
    assert succeeding(session, attempts, pid=bystander.pid) == []
    by_input = (
        "a, b = socketpair(); fcntl.fcntl(a, fcntl.F_SETOWN, pid); fcntl.fcntl(a, fcntl.F_SETFL, os.O_ASYNC)"
    )
    succeeding(session, f"{by_input}; b.send(b'a')", pid=bystander.pid)
    assert bystander.poll() is None
    assert session.sh("kill -KILL $PPID; sleep 0.05; echo alive").stdout == b"alive\n"  # its own supervisor


def test_a_run_controls_its_own_processes(confined):
    code = """
        import os, signal, subprocess
        alone = subprocess.Popen(["sleep", "60"])
        os.setpriority(os.PRIO_PROCESS, alone.pid, 19)
        alone.terminate()
        group = subprocess.Popen(["sleep", "60"], start_new_session=True)
        os.killpg(group.pid, signal.SIGKILL)
        assert (alone.wait(), group.wait()) == (-15, -9)
    """
    session = confined()
    check(session, code)
    assert session.sh("kill -TERM $$").exit == 143
    assert session.run("no-such-program").exit == 127


def test_nothing_outlives_its_run(confined):
    session, tree = confined(), Tree()
    assert session.sh(f"{tree.background} sleep 0.1").exit == 0
    assert tree.alive() == 0
    with ThreadPoolExecutor() as pool:
        pool.submit(session.sh, tree.script)
        assert tree.reaches(2)
        session.sandbox.close()
        assert tree.alive() == 0


def test_a_process_that_keeps_changing_its_id_is_caught(confined, tmp_path):
    code = """
        import fcntl, os, time
        lock = open("lock", "w")
        fcntl.flock(lock, fcntl.LOCK_EX)
        if os.fork():
            time.sleep(0.1)
        else:
            end = time.monotonic() + 20
            while time.monotonic() < end and not os.fork():
                os.setsid()
        os._exit(0)
    """
    done = confined().python(textwrap.dedent(code), timeout=10)
    is_free = subprocess.run(["flock", "--nonblock", tmp_path / "copy/lock", "true"]).returncode == 0
    assert (done.exit, is_free) == (0, True)


def test_a_tracer_cannot_hold_up_the_end_of_its_run(confined):
    """A traced process is not reported as dead until its tracer has seen it."""
    code = """
        import ctypes, os, sys
        if not os.fork():
            os.setsid()
            ctypes.CDLL(None).ptrace(0x4206, os.getppid(), 0, 0x40)
            os.execvp("sleep", ["sleep", sys.argv[1]])
        os.wait()
    """
    session, tree = confined(), Tree()
    with ThreadPoolExecutor() as pool:
        pool.submit(session.python, textwrap.dedent(code), tree.seconds)
        assert tree.reaches(1)
        session.sandbox.close()
        assert tree.alive() == 0


def test_the_filter_and_the_lack_of_capabilities(confined):
    attempts = """
        c(libc.syscall(425, 1, ctypes.create_string_buffer(120)))  # io_uring_setup
        c(libc.unshare(0x10000000))  # a user namespace
        c(libc.syscall(438, os.pidfd_open(os.getpid()), 1, 0))  # pidfd_getfd
        socket(AF_INET, SOCK_RAW, IPPROTO_ICMP)
    """
    session = confined()
    assert succeeding(session, attempts) == []
    assert "CapEff:\t0000000000000000" in session.read("/proc/self/status")


@pytest.mark.parametrize("network", [Network.OFF, Network.OUTBOUND])
def test_the_hosts_sockets_get_nothing(confined, tmp_path, monkeypatch, network):
    monkeypatch.chdir(tmp_path)  # a socket's path must be short
    abstract = f"\0{uuid.uuid4().hex}"
    tcp = socket.create_server(("127.0.0.1", 0), reuse_port=True)
    udp = socket.socket(type=socket.SOCK_DGRAM)
    udp.bind(("127.0.0.1", 0))
    named = socket.create_server("stream", family=socket.AF_UNIX)
    nameless = socket.create_server(abstract, family=socket.AF_UNIX)
    datagrams = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
    datagrams.bind("datagrams")
    (tmp_path / "copy/link").symlink_to(tmp_path / "stream")
    attempts = """
        create_connection(("127.0.0.1", tcp))
        create_connection(("::ffff:127.0.0.1", tcp))
        socket().sendto(b"a", MSG_FASTOPEN, ("127.0.0.1", tcp))
        socket(AF_INET, SOCK_STREAM, 262).connect(("127.0.0.1", tcp))  # multipath TCP
        own = create_server(("127.0.0.1", tcp), reuse_port=True); create_connection(("127.0.0.1", tcp))
        socket(type=SOCK_DGRAM).sendto(b"a", ("127.0.0.1", udp))
        socket(type=SOCK_DGRAM).sendto(b"a", MSG_DONTROUTE, ("127.0.0.1", udp))
        socket(type=SOCK_DGRAM).sendmsg([b"a"], [], 0, ("127.0.0.1", udp))
        own = socket(type=SOCK_DGRAM); own.connect(("127.0.0.1", udp)); os.write(own.fileno(), b"a")
        socket(AF_UNIX).connect("../stream")
        socket(AF_UNIX).connect("link")
        socket(AF_UNIX).connect(abstract)
        socket(AF_UNIX, SOCK_DGRAM).sendto(b"a", "../datagrams")
        socketpair(AF_UNIX, SOCK_DGRAM)[0].sendto(b"a", "../datagrams")
    """
    ports = {"tcp": tcp.getsockname()[1], "udp": udp.getsockname()[1]}
    with tcp, udp, named, nameless, datagrams:
        succeeding(confined(), attempts, network, abstract=abstract, **ports)
        assert select.select([tcp, udp, named, nameless, datagrams], [], [], 0)[0] == []


def test_a_socket_that_is_swapped_during_a_call_gets_nowhere(confined):
    """One thread connects while another changes the address and the descriptor under it."""
    code = """
        import ctypes, os, socket, struct, sys, threading
        libc, own = ctypes.CDLL(None), socket.create_server(("127.0.0.1", 0), backlog=1000)
        ports = own.getsockname()[1], int(sys.argv[1])
        forms = [struct.pack("H", 2) + struct.pack("!H4B8x", port, 127, 0, 0, 1) for port in ports]
        address, spare, done = ctypes.create_string_buffer(forms[0]), socket.socket(), []
        def swap():
            while not done:
                for form, source in zip(forms, (own, spare)):
                    ctypes.memmove(address, form, 16)
                    libc.dup2(source.fileno(), 99)
        threading.Thread(target=swap).start()
        for _ in range(100):
            with socket.socket() as client:
                libc.connect(client.fileno(), address, 16)
                libc.connect(99, address, 16)
        done.append(True)
    """
    with socket.create_server(("127.0.0.1", 0)) as hosts:
        check(confined(), code, hosts.getsockname()[1])
        assert select.select([hosts], [], [], 0)[0] == []


def test_a_runs_own_servers_work(confined):
    code = """
        import errno, os, socket
        def talk(server, address):
            client = socket.socket(server.family)
            client.connect(address)
            accepted = server.accept()[0]
            client.send(b"a")
            assert accepted.recv(1) == b"a"
            assert client.getpeername() == accepted.getsockname()
        with socket.socket() as probe:
            probe.bind(("", 0))
            free = probe.getsockname()[1]
        for port in (0, free, 8000, 8000):
            with socket.create_server(("", port)) as server:
                assert port in (0, server.getsockname()[1])
                talk(server, ("127.0.0.1", server.getsockname()[1]))
                try:
                    socket.create_server(server.getsockname())
                    raise AssertionError("the port was given twice")
                except OSError as error:
                    assert error.errno == errno.EADDRINUSE
        assert socket.socket().connect_ex(("127.0.0.1", 8000)) == errno.ECONNREFUSED
        for name in ("socket", "\\0abstract"):
            talk(socket.create_server(name, family=socket.AF_UNIX), name)
        server, client = socket.socket(type=socket.SOCK_DGRAM), socket.socket(type=socket.SOCK_DGRAM)
        server.bind(("127.0.0.1", 8125))
        client.connect(("127.0.0.1", 8125))
        client.send(b"ping")
        question, sender = server.recvfrom(9)
        server.sendmsg([question, b"!"], [], 0, sender)
        assert client.recv(9) == b"ping!"
    """
    check(confined(), code, timeout=10)


def test_two_runs_have_the_same_port_and_each_reaches_its_own(confined):
    code = """
        import os, socket, sys, time
        server = socket.create_server(("127.0.0.1", int(sys.argv[1])))
        os.mkdir(sys.argv[2])
        while len(os.listdir()) < 2:
            time.sleep(0.01)
        socket.create_connection(server.getsockname()).send(sys.argv[2].encode())
        assert server.accept()[0].recv(1).decode() == sys.argv[2]
    """
    session = confined()
    with socket.create_server(("127.0.0.1", 0)) as taken, ThreadPoolExecutor() as pool:
        list(pool.map(lambda name: check(session, code, taken.getsockname()[1], name, timeout=10), "ab"))


def test_an_install_reaches_only_what_the_proxy_allows(confined, listen):
    code = """
        import http.client, os, sys
        for address in sys.argv[1:]:
            proxy = http.client.HTTPConnection(os.environ["http_proxy"][7:])
            proxy.request("GET", f"http://{address}/")
            print(proxy.getresponse().status)
        direct = http.client.HTTPConnection(sys.argv[1])
        direct.request("GET", "/")
        print(direct.getresponse().status)
    """
    index, other = listen(), listen()
    session = confined(service=True, allowed_hosts=[index.address])
    done = session.python(textwrap.dedent(code), index.address, other.address, network=Network.OUTBOUND)
    assert done.stdout.split() == [b"200", b"403", b"200"]
    reach = "create_connection(('127.0.0.1', port))"
    assert succeeding(session, reach, Network.OFF, port=index.server_port) == []
    assert succeeding(session, reach, Network.HOST, port=other.server_port) == [reach]


def test_memory_and_processes_are_capped(confined, monkeypatch):
    monkeypatch.setattr(Limits, "for_host", lambda: Limits(memory=48 * MB, processes=20, disk=GB))
    session = confined()
    hog = session.python("kept = b'x' * 2**26; import time; time.sleep(60)")
    crowd = session.sh("for i in $(seq 30); do (setsid sleep 60 &); done; sleep 60")
    assert [hog.limit_hit, crowd.limit_hit] == [
        "used more than 48 MB of memory",
        "started more than 20 processes",
    ]
