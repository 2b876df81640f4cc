"""Looks at what intake has stored."""

from dataclasses import replace

from sqlalchemy import select, update

from jobs.errors.table import ErrorGroupRow
from jobs.queue import outbox

FIELDS = {
    "exception_class": "NoMethodError",
    "message": "undefined method 'total' for nil",
    "backtrace": ["/app/lib/cart.rb:7:in 'Cart#sum'"],
    "error_fingerprint": "abc",
    "lex": "shop",
}


def groups(service):
    with service.database.connect() as connection:
        return connection.execute(select(ErrorGroupRow).order_by(ErrorGroupRow.id)).all()


def total(service):
    return sum(group.count for group in groups(service))


def orders(service):
    return [
        (task.kind, task.spec.get("groups") or task.spec["group"]) for task in outbox.find(service.database)
    ]


def change(service, group, **values):
    with service.database.begin() as connection:
        connection.execute(update(ErrorGroupRow).where(ErrorGroupRow.id == group).values(values))


def with_batch(service, **values):
    batch = service.settings.batch.model_copy(update=values)
    return replace(service, settings=service.settings.model_copy(update={"batch": batch}))
