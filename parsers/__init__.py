"""Text to model, with source positions. No I/O and no deciding."""
