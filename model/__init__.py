"""Immutable values and their pure properties. No I/O."""
