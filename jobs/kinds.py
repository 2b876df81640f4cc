"""Every kind of job. To add one, write a `JobSpec` in its feature's folder, and list it here."""

from jobs.commands.access import RefusalSpec
from jobs.commands.answer import AnswerSpec
from jobs.commands.button import ButtonSpec
from jobs.errors.diagnose import DiagnoseSpec
from jobs.errors.fix import FixDiagnoseSpec, FixSpec
from jobs.errors.offers import SettleSpec
from jobs.errors.publish import RefreshSpec
from jobs.errors.repair import RepairSpec
from jobs.errors.returns import ReturnSpec
from jobs.errors.ship import ShipSpec
from jobs.errors.triage import TriageSpec
from jobs.hunts.hunt import HuntSpec
from jobs.hunts.risk import RiskSpec
from jobs.hunts.watch import ReleaseSweepSpec, WatchSpec
from jobs.installations.erasure import PurgeSpec, UninstallSpec
from jobs.installations.reconcile import ReconcileSpec
from jobs.installations.sync import SyncSpec
from jobs.installations.welcome import WelcomeSpec
from jobs.missed.catch_up import CatchUpSpec
from jobs.queue.spec import register
from jobs.scans.adopt import OfferAdoptionSpec
from jobs.scans.apply import ApplySpec
from jobs.scans.follow import FollowSpec
from jobs.scans.merge_queue import MergeGroupSpec
from jobs.scans.scan import ScanSpec
from jobs.scans.url_scan import UrlScanSpec

KINDS = register(
    ScanSpec,
    UrlScanSpec,
    HuntSpec,
    RiskSpec,
    ReleaseSweepSpec,
    ApplySpec,
    OfferAdoptionSpec,
    FixSpec,
    RepairSpec,
    ShipSpec,
    TriageSpec,
    DiagnoseSpec,
    FixDiagnoseSpec,
    RefreshSpec,
    SettleSpec,
    ReturnSpec,
    AnswerSpec,
    RefusalSpec,
    FollowSpec,
    MergeGroupSpec,
    ButtonSpec,
    WelcomeSpec,
    SyncSpec,
    ReconcileSpec,
    UninstallSpec,
    PurgeSpec,
    CatchUpSpec,
    WatchSpec,
)
