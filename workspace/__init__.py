"""The surroundings: projects, settings, discovery, the index, git and the monitor."""
