"""Turns a webhook's payload into the specs that it gives. A module for each behaviour."""

from ghapp.webhook.events import checks, comments, installations, pulls, repairs
from ghapp.webhook.events.router import specs_in

__all__ = ["checks", "comments", "installations", "pulls", "repairs", "specs_in"]
