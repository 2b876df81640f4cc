import signal
import subprocess
import sys

import pytest

PROGRAM = """
import signal, sys
from fixhunt.cli.interrupts import interruptible
try:
    with interruptible():
        try:
            signal.raise_signal(int(sys.argv[1]))
            print("carried on")
        finally:
            signal.raise_signal(signal.SIGINT)
            print("cleaned up")
except KeyboardInterrupt:
    print("interrupted")
"""


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_second_signal_does_not_cut_the_clean_up_short(number):
    command = ["env", "--default-signal", sys.executable, "-c", PROGRAM, str(number.value)]
    assert subprocess.check_output(command, text=True) == "cleaned up\ninterrupted\n"


def test_nohup_is_respected():
    command = ["nohup", sys.executable, "-c", PROGRAM, str(signal.SIGHUP.value)]
    assert subprocess.check_output(command, text=True).startswith("carried on\n")


LOSING = """
import signal, threading, time
from fixhunt.cli.interrupts import interruptible

class Dying:
    def __del__(self):
        signal.raise_signal(signal.SIGINT)

def take_the_signal():
    signal.pthread_kill(threading.get_ident(), signal.SIGINT)

with interruptible():
    {loss}
    {rest}
"""


@pytest.mark.parametrize(
    ("loss", "rest"),
    [
        pytest.param("threading.Timer(0.1, take_the_signal).start()", "time.sleep(99)", id="it wakes nobody"),
        pytest.param("Dying()", "time.sleep(99)", id="in a destructor"),
        pytest.param("Dying()", "pass", id="in a destructor, just before the end"),
    ],
)
def test_ctrl_c_is_never_lost(loss, rest):
    command = [sys.executable, "-c", LOSING.format(loss=loss, rest=rest)]
    assert subprocess.run(command, capture_output=True, timeout=30).returncode == -signal.SIGINT


def test_ctrl_c_lets_an_import_end_since_the_result_may_need_that_library(tmp_path):
    (tmp_path / "library.py").write_text(
        "import signal\nsignal.raise_signal(signal.SIGINT)\nprint('whole')\n"
    )
    command = [sys.executable, "-c", LOSING.format(loss="import library", rest="time.sleep(99)")]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=30)
    assert (done.returncode, done.stdout) == (-signal.SIGINT, b"whole\n")
