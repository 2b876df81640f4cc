"""From what was asked, and from fixhunt.yml, to a plan in which everything is decided."""
