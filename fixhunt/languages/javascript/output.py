"""What Node.js, its package managers and its coverage tools print."""

from fixhunt.languages.output import NAME, Symptom, ToolOutput, Trouble

OUTPUT = ToolOutput(
    symptoms=[
        Symptom(
            Trouble.NO_RUNTIME,
            r"(?s)--prefix \S+ node-[\w-]+@(\d+).{0,5000}?"
            r"(?:found for |error [^\n]{0,200}/)node-(?:bin|linux|darwin)-",
            "The project needs Node.js {}, which is not on this machine and could not be installed with npm."
            " Install it, put it first on PATH, and scan again.",
        ),
        Symptom(
            Trouble.OTHER_RUNTIME,
            'The engine "node" is incompatible|error code EBADENGINE|ERR_PNPM_UNSUPPORTED_ENGINE',
        ),
        Symptom(
            Trouble.STALE_LOCK,
            r"(package-lock\.json).* are in sync|(pnpm-lock\.yaml) is not up to date"
            r"|Your (lockfile) needs to be updated|The (lockfile) would have been modified",
        ),
        Symptom(Trouble.NO_LOGIN, r"(?i)\bE401\b"),
        Symptom(Trouble.NOT_IN_REGISTRY, r"\b(?:E404|ERR_PNPM_FETCH_404|ETARGET)\b"),
        Symptom(Trouble.NO_NETWORK, r"\bEAI_AGAIN\b|\bENOTFOUND\b"),
        Symptom(Trouble.CONFLICT, r"\bERESOLVE\b"),
        Symptom(Trouble.NO_PACKAGE, rf"Cannot find (?:module|package) '(?![./]){NAME}"),
    ],
    masks=[(r"(?<=cache bypass, force executing )[0-9a-f]{16}\b", "<hash>")],  # Turborepo's, of the sources
    suffixes="[cm]?[jt]sx?",
    positions=[r"\b((?:node:[\w/]+|<anonymous>):)\d+(?::\d+)?\b"],
    quoted_source=[r"(?m)^(\S.*:N\n).*\n[ \t]*\^+\n"],
    about_the_source=[
        r"(?m)^[-|]+\nFile +\| % Stmts .*\n(?:.*\|.*\n)+",
        r"(?ms)^[^\n]{2}start of coverage report\n.*?end of coverage report\n",
    ],
)
