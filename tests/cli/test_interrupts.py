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
