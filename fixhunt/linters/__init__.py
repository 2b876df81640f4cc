"""Linters, driven by their JSON specs: releases, rules, and fixes as sites."""
