"""What differs between programming languages and between test runners."""

from pathlib import Path

# Scripts that run inside the sandbox, under the project's own interpreter.
HOOKS = Path(__file__).parent / "hooks"
