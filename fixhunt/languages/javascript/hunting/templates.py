"""The lists of code that hazards draw from, which are kept as data in templates.txt."""

import re
from functools import cache
from pathlib import Path

_HOLE = re.compile(r"<<(\w*)>>")


@cache
def listed(name: str) -> list[str]:
    sections = Path(__file__).with_name("templates.txt").read_text(encoding="utf-8").split("\n## ")
    (lines,) = (section.splitlines()[1:] for section in sections if section.startswith(f"{name}\n"))
    return [
        entry.replace("⏎", "\n").replace("␣", " ") for line in lines if line for entry in line.split(" ¦ ")
    ]


def fill(template: str, code: str = "", /, **named: str) -> str:
    return _HOLE.sub(lambda hole: named[hole[1]] if hole[1] else code, template)
