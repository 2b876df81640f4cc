"""The service's log: structured, free of secrets, and for each job also stored."""
