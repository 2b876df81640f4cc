"""Addresses of the service's own pages."""

from fixhunt.settings import Settings


def job_url(settings: Settings, job_id: str) -> str | None:
    """None until the service knows its public URL."""
    return f"{settings.public_url}/jobs/{job_id}" if settings.public_url else None
