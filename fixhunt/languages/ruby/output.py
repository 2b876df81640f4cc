"""What Ruby, Bundler and SimpleCov print."""

from fixhunt.languages.output import NAME, Symptom, ToolOutput, Trouble

OUTPUT = ToolOutput(
    symptoms=[
        Symptom(Trouble.OTHER_RUNTIME, "Your Ruby version is"),
        Symptom(Trouble.NO_NETWORK, "Could not fetch specs from"),
        Symptom(Trouble.NO_PACKAGE, f"cannot load such file -- {NAME}|Could not find gem '{NAME}"),
    ],
    # Of test-unit and Minitest.
    masks=[(r"(?<!\d)\d+\.\d+ (tests|runs|assertions)/s\b", r"<rate> \1/s")],
    suffixes="rb",
    about_the_source=[r"(?m)^Coverage report generated for .*\n"],
)
