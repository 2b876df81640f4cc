"""What the pages call kinds, grades, likelihoods and the states of a rule."""

from fixhunt.domain.finding import Label
from fixhunt.domain.likelihood import Likelihood
from fixhunt.report import phrases
from fixhunt.store.findings import UNGRADED
from fixhunt.store.rules import SweepState

KINDS = {kind.value: words for kind, words in phrases.KINDS.items()}
GRADES = {label.value: label.value for label in Label} | {UNGRADED: "not graded"}
LIKELIHOODS = {
    Likelihood.MET: "met in someone's code",
    Likelihood.COMMON: "likely in ordinary code",
    Likelihood.UNCOMMON: "takes uncommon code",
    Likelihood.RARE: "takes a rare spelling",
}
STATES = {
    SweepState.WITH_FINDINGS: "with findings",
    SweepState.SWEPT: "swept",
    SweepState.NEVER_TRIGGERED: "never triggered",
}
