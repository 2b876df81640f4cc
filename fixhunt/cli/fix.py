"""`fixhunt fix`."""

import json
import sys
from typing import IO, Any

import click

from fixhunt.cli import flags
from fixhunt.cli.interrupts import interruptible
from fixhunt.cli.output import print_json, print_patch, stderr, stdout
from fixhunt.cli.progress import show_progress
from fixhunt.cli.status import ExitStatus
from fixhunt.errors import FixhuntError
from fixhunt.report.repair import patch_text, print_repair, repair_document
from fixhunt.sandbox.command import Network

MAX_ERROR_BYTES = 1024 * 1024

EPILOG = (
    "--run and --setup default to .github/fixhunt.yml, then to what is detected.\n\n"
    "Exit status: 0 a verified patch was made, 1 none was, 2 could not decide."
)


@click.command(epilog=EPILOG)
@flags.dir_flag
@click.option(
    "--error",
    metavar="FILE",
    required=True,
    type=click.File("rb"),
    help="A traceback as text, or an error event as JSON; - reads stdin.",
)
@flags.command_flags
@flags.timeout_flag
@flags.env_flag
@click.option("--net", is_flag=True, help="Let the tests, and so the model's code, reach the network.")
@flags.host_net_flag
@flags.no_sandbox_flag
@flags.exit_zero_flag
@flags.json_flag
def fix(
    error: IO[bytes], net: bool, host_net: bool, exit_zero: bool, as_json: bool, **same_name: Any
) -> None:
    """Turn an exception into a patch with a regression test.

    The project is not written to: pipe the patch into `git apply`.
    """
    text = _read(error)
    with interruptible(), show_progress(stderr()) as progress:
        # Imported here so that --help and bad usage don't wait for the engine.
        from fixhunt.assistance.assistant import assistant_for_command
        from fixhunt.planning.options import CheckoutOptions
        from fixhunt.repair.events.reading import read_error
        from fixhunt.repair.pipeline import repair
        from fixhunt.settings import load_settings

        event, settings = read_error(text), load_settings()
        network = Network.HOST if host_net else Network.OUTBOUND if net else None
        options = CheckoutOptions(network=network, **same_name)
        with assistant_for_command(
            settings, judge=False, upstream=False, job=f"fix {options.directory.name}"
        ) as assistant:
            result = repair(event, options, settings, assistant.models, progress)
            assistant.count_runs(result.runs)
    if as_json:
        print_json(repair_document(result))
    elif sys.stdout.isatty():
        stdout().print(patch_text(result.patch), soft_wrap=True)
    else:
        print_patch(result.patch)
    if result.problem or not as_json:
        print_repair(stderr(), result)
    if result.problem:
        sys.exit(ExitStatus.UNDECIDED)
    sys.exit(ExitStatus.NOTHING_FOUND if result.patch or exit_zero else ExitStatus.FINDING)


def _read(file: IO[bytes]) -> str:
    content = file.read(MAX_ERROR_BYTES + 1)
    if len(content) > MAX_ERROR_BYTES:
        raise FixhuntError(
            f"The error is larger than {MAX_ERROR_BYTES >> 20} MB.", "Keep only its traceback."
        )
    return content.decode(json.detect_encoding(content), errors="replace")  # PowerShell's > writes UTF-16
