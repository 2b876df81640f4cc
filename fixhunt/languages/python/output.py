"""What Python, its package managers, pytest and coverage.py print."""

from fixhunt.languages.output import NAME, Symptom, ToolOutput, Trouble

OUTPUT = ToolOutput(
    symptoms=[
        Symptom(
            Trouble.NO_RUNTIME,
            r"No interpreter found for Python (\S+)"
            r"|(?s:--python '?([<>=~!\d][^' \n]*).{0,5000}?Failed to download.{0,200}?cpython-)"
            r"|could not find python interpreter (?:with spec\(s\):|matching any of the specs) (\S+)",
            "The project needs Python {}, which is not on this machine and could not be downloaded."
            " Install it, for example with `uv python install` or pyenv, and scan again.",
        ),
        Symptom(
            Trouble.NO_RUNTIME,
            r"pyenv: version `(\S{1,40})' is not installed",
            "The project asks for Python {0}, which is not on this machine. Run `pyenv install {0}`.",
        ),
        Symptom(
            Trouble.OTHER_RUNTIME,
            "requires a different Python: |does not satisfy Python|The currently activated Python",
        ),
        Symptom(
            Trouble.STALE_LOCK,
            r"changed significantly since (poetry\.lock)|(uv\.lock)` needs to be updated"
            r"|(Pipfile\.lock).* out of date",
        ),
        Symptom(Trouble.NO_NETWORK, "dns error|error sending request for url"),
        Symptom(
            Trouble.CONFLICT,
            "No solution found when resolving|ResolutionImpossible|No matching distribution found",
        ),
        Symptom(Trouble.NO_PACKAGE, f"No module named '?{NAME}|No package metadata was found for {NAME}"),
        Symptom(Trouble.NO_PLUGIN, r"unrecognized arguments: (\S{1,60})"),
        Symptom(
            Trouble.NO_SETTING,
            "settings are not configured",
            "Django was given no settings. Name them in the command, as in"
            " --run 'python -m django test --settings=tests.settings'.",
        ),
        Symptom(
            Trouble.NO_SETTING,
            r"Set the ([A-Z_0-9]+) environment variable|([A-Z_0-9]+) not found\. Declare it"
            r"|KeyError: '([A-Z]+_[A-Z_0-9]+)'",
        ),
    ],
    lacks_a_package=r"fixture '\w+' not found|install a suitable plugin",
    masks=[(r"(?m)^-+ generated xml file: .*\n", ""), (r"\btmp[a-z0-9_]{8}\b", "<tmp>")],
    suffixes="pyi?",
    positions=[r'(File "[^"\n]+", line )\d+'],
    quoted_source=[
        r'(?m)^([ |]*File "[^"\n]+", line N.*\n)(?:[ |]*    (?![ |]*File ").*\n)+',
        r"(?m)^(\S.*:N: \w*Warning: .*\n)  .*\n",
    ],
    # coverage.py, with or without its columns for branches and missing lines.
    about_the_source=[
        r"(?m)^Name +Stmts +Miss .*\n-+\n(?:(?:\S.* \d+(?:\.\d+)?%.*|-+)\n)+",
        r"(?m)^\d+ (?:empty )?files? skipped.*\n|(?<=Total coverage: )[\d.]+%",
    ],
)
