"""What the compilers of C and C++, and gcovr, print."""

from fixhunt.languages.output import NAME, Symptom, ToolOutput, Trouble

_SUFFIXES = "[ch](?:pp|c|xx)?"

OUTPUT = ToolOutput(
    symptoms=[Symptom(Trouble.NO_HEADER, f"fatal error: {NAME}: No such file")],
    suffixes=_SUFFIXES,
    about_the_source=[
        rf"(?m)^\S+\.{_SUFFIXES}:N: (?:warning|note): .*\n(?: +\d* \|.*\n)*",
        r"(?m)^(?:In file included| +) from \S+:N[:,]\n|^\d+ warnings? generated\.\n",
        rf"(?m)^\S+\.{_SUFFIXES}: (?:In|At) .*:\n",
        r"(?m)^File +Lines +Exec +Cover.*\n(?:(?:.*%.*|-+)\n)+",
    ],
)
