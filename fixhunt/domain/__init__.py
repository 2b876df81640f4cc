"""The nouns that every layer shares. All are immutable and do no I/O."""
