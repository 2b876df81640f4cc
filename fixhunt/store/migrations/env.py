"""Runs migrations on the connection that `fixhunt.store.database.migrate` holds locked."""

from alembic import context

context.configure(**context.config.attributes)
context.run_migrations()
