"""The Textual app. It holds no rules and writes no document itself."""
