"""Runs the real `fixhunt serve` beside the stand-in."""

import os
import re
import subprocess
import sys
import time
from pathlib import Path

import httpx

from fixhunt.settings import VARIABLES

FIXHUNT = Path(sys.executable).with_name("fixhunt")


def wait_for(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Nothing came of {seconds} seconds of waiting.")
        time.sleep(0.03)
    return value


class RunningApp:
    """All that it writes stays in `folder`, except for the cache."""

    def __init__(self, folder, variables, command=(sys.executable, "-I", FIXHUNT, "serve")):
        self.home = folder / ("a home with a long name, spaces and accents é " * 3).strip()
        self._folder, self._command = folder, command
        self._log = folder / "serve.log"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "fixhunt.toml").touch()
        self.environment = {
            **{
                name: value
                for name, value in os.environ.items()
                if name not in set(VARIABLES) - {"FIXHUNT_CACHE"}
            },
            "FIXHUNT_HOME": str(self.home),
            "FIXHUNT_CONFIG": str(folder / "fixhunt.toml"),
            "no_proxy": f"127.0.0.1,{os.environ.get('no_proxy', '')}",
            **variables,
        }

    def __enter__(self):
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(
                [*self._command, "--port", "0"],
                cwd=self._folder,
                env=self.environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        try:
            self.url = self.wait_for(lambda: re.search(r"Listening on (http://[\d.:]+)", self.log))[1]
            self.http = httpx.Client(base_url=self.url, trust_env=False, timeout=60)
            self.http.get("/healthz").raise_for_status()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_exception):
        self.process.terminate()
        self.process.wait(60)

    @property
    def log(self):
        return self._log.read_text(errors="replace")

    def deliver(self, delivery):
        body, headers = delivery
        return self.http.post("/webhook", content=body, headers=headers)

    def wait_for(self, condition, seconds=90):
        try:
            value = wait_for(lambda: condition() or self.process.poll() is not None, seconds)
        except TimeoutError as error:
            raise TimeoutError(f"{error} The service's log:\n{self.log}") from None
        if not condition():
            raise ChildProcessError(f"The service ended. Its log:\n{self.log}")
        return value

    def completed_check_run(self, repository, seconds=90, *, head_sha=None):
        def completed():
            runs = [run for run in repository.check_runs if head_sha in {None, run.fields["head_sha"]}]
            return next((run for run in runs if run.conclusion), None)

        return self.wait_for(completed, seconds)
