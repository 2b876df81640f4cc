"""Generic ways to bend a program. Each takes a fix site, and gives the edits of one random variant."""
