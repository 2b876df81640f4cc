"""Proves an automatic fix by running the program before and after it."""
