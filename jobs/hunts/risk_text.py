"""The enabled rules that have a finding in the bank, for a comment or a check run."""

from fixhunt.report.markdown.rendering import excerpt, fitted, renderer
from fixhunt.report.risk import Risk, harms

render = renderer("jobs.hunts")

# How many rules are listed, and how many of them get an example.
_ROOMS = [(500, 30), (500, 5), (100, 0), (10, 0)]


def risk_markdown(risk: Risk) -> str:
    swept_rules = risk.rules_in(risk.swept) if risk.swept else {}
    elsewhere = [rule for rule in swept_rules if rule not in risk.rules]

    def write(room: tuple[int, int]) -> str:
        return render(
            "risk",
            risk=risk,
            rules=list(risk.rules.items()),
            elsewhere=elsewhere,
            listed=room[0],
            examples=room[1],
            harms=harms,
            excerpt=excerpt,
        )

    return fitted(write, _ROOMS)
