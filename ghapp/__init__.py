"""The App's web side: it checks and records deliveries, and leaves the work to `jobs`."""
