"""Use cases over every kind of criterion. No printing."""
