"""The scans that a viewer may see."""

from typing import Any

from sqlalchemy import Select, select

from fixhunt.domain.result import Conclusion
from fixhunt.store.scans import ScanRow
from ghapp.dashboard.viewer import Viewer
from jobs.scans.table import RepositoryScanRow as Tie

WORDS = {
    Conclusion.FINDING: "Findings",
    Conclusion.NO_DIFFERENCE: "No difference",
    Conclusion.NO_FIXES: "No fixes",
    Conclusion.UNPROVEN: "Unproven",
    Conclusion.UNDECIDED: "Undecided",
}
TONES = {
    Conclusion.FINDING: "bad",
    Conclusion.NO_DIFFERENCE: "good",
    Conclusion.NO_FIXES: "neutral",
    Conclusion.UNPROVEN: "warn",
    Conclusion.UNDECIDED: "warn",
}


def visible_scans(viewer: Viewer) -> Select[*tuple[Any, ...]]:
    """Newest first. A terminal's scan has no tie to a repository, and so is the operator's."""
    own = ScanRow.id, ScanRow.created_at, ScanRow.source, ScanRow.tool, ScanRow.release, ScanRow.conclusion
    tied = Tie.job_id, Tie.full_name, Tie.private, Tie.head_sha, Tie.pull_number, Tie.check_run_id
    query = select(*own, *tied, Tie.repository_id, Tie.url, Tie.branch, Tie.command)
    # Given an outer join, SQLite would walk through everyone's scans to find a member's.
    query = query.join(Tie, Tie.scan_id == ScanRow.id, isouter=viewer.is_operator)
    newest = ScanRow.id if viewer.is_operator else Tie.scan_id
    return query.where(viewer.where(Tie.repository_id)).order_by(newest.desc())
