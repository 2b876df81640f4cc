"""What each kind of task is called on a page, and which order it carries."""

from dataclasses import dataclass

from jobs.commands import orders as commands
from jobs.commands.request import CommandRequest
from jobs.errors import orders as errors
from jobs.installations import orders as installations
from jobs.manual.orders import UrlScanOrder
from jobs.missed.schedule import CatchUpOrder
from jobs.queue.order import Order
from jobs.scans import orders as scans


@dataclass(frozen=True, slots=True)
class Kind:
    order: type[Order]
    label: str
    routine: bool = False  # nobody waits for it, so the list of jobs leaves it out unless asked


KINDS = {
    kind.order.kind: kind
    for kind in [
        Kind(scans.ScanOrder, "Scan"),
        Kind(UrlScanOrder, "Scan of a URL"),
        Kind(commands.HuntOrder, "Hunt"),
        Kind(commands.RiskOrder, "Risk report"),
        Kind(scans.ApplyOrder, "Apply the safe patch"),
        Kind(errors.FixOrder, "Take up an issue"),
        Kind(errors.RepairOrder, "Repair"),
        Kind(errors.ShipOrder, "Offer a repair"),
        Kind(errors.TriageOrder, "Triage errors", routine=True),
        Kind(errors.DiagnoseOrder, "File an error's issue", routine=True),
        Kind(commands.FixDiagnoseOrder, "Prepare a repair", routine=True),
        Kind(errors.RefreshOrder, "Update an error's issue", routine=True),
        Kind(errors.SettleOrder, "Check offered repairs", routine=True),
        Kind(CommandRequest, "Read a command", routine=True),
        Kind(commands.RefusalOrder, "Refuse a command", routine=True),
        Kind(scans.FollowOrder, "Follow a pull request", routine=True),
        Kind(scans.ButtonOrder, "Answer a button", routine=True),
        Kind(installations.WelcomeOrder, "First risk check", routine=True),
        Kind(installations.SyncOrder, "Sync an installation", routine=True),
        Kind(installations.ReconcileOrder, "Check all installations", routine=True),
        Kind(installations.UninstallOrder, "Uninstall", routine=True),
        Kind(installations.PurgeOrder, "Delete what an uninstall left", routine=True),
        Kind(CatchUpOrder, "Fetch missed deliveries", routine=True),
    ]
}
