"""Running checks and rolling up verdicts. No printing."""
