"""Model changes to text edits, and the one path by which a file is changed."""
