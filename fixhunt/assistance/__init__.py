"""Joins a pipeline to the models, the upstream search and the ledger that they are entered in."""
