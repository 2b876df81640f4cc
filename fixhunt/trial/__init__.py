"""Trials: a disposable copy with a patch applied, one run in it, and what that run showed."""
