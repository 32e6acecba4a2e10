"""Sizes past which input is refused by name."""

DOCUMENT_BYTES = 20 * 1024 * 1024
NOTE_BYTES = 64 * 1024
NESTING = 100
