"""How a scan or a repair tells its caller what it is doing."""

from fixhunt.domain.finding import Finding


class Progress:
    """Ignores everything. Override what you want to show; calls may come from any thread."""

    def chose(self, what: str, value: str, why: str) -> None:
        """A choice was made, such as ("tests", "python -m pytest", "detected")."""

    def stage(self, text: str) -> None:
        """The work moved on, such as to "Running the tests on the unmodified project"."""

    def expects(self, seconds: float) -> None:
        """The stage that has just begun should take about this long."""

    def ran(self, runs: int, budget: int | None) -> None:
        """The command was started once more."""

    def found(self, finding: Finding) -> None:
        """A finding is settled."""
