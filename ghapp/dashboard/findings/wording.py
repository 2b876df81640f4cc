"""What the pages call kinds, grades, likelihoods and the states of a rule."""

from fixhunt.domain.finding import Label
from fixhunt.domain.likelihood import Likelihood
from fixhunt.report import phrases
from fixhunt.store.findings import UNGRADED
from fixhunt.store.rules import RuleState

KINDS = {kind.value: words for kind, words in phrases.KINDS.items()}
GRADES = {label.value: label.value for label in Label} | {UNGRADED: "not graded"}
LIKELIHOODS = {
    Likelihood.MET: "met in someone's code",
    Likelihood.COMMON: "likely in ordinary code",
    Likelihood.UNCOMMON: "takes uncommon code",
    Likelihood.RARE: "takes a rare spelling",
}
STATES = {
    RuleState.WITH_FINDINGS: "with findings",
    RuleState.SWEPT: "swept",
    RuleState.NEVER_TRIGGERED: "never triggered",
}
