"""Where other tools keep their criteria."""

import re

CRITERIA_FOLDERS = ("acceptance", "ui-qa")
DOT_FOLDERS = (".kiro", ".backlog")
"""Entered although their names start with a dot."""
BACKLOG_CONFIG = "backlog.config.yml"

_PLACES = {
    "OpenSpec": r"openspec/(?:specs|changes/[^/]+/specs)/.+/spec\.md",
    "Kiro": r"\.kiro/specs/(?:[^/]+/)+(?:requirements|bugfix)\.md",
    "spec-kit": r"(?:[\w-]+-)?specs/[^/]+/spec\.md",
    "BMAD": r"_bmad-output/(?:.+/)?(?:[^/]*epic[^/]*|(?:epics|stories)/[^/]+"
    r"|implementation-artifacts/[^/]+)\.md|docs/stories/[^/]+\.md|docs/epics\.md",
    "Gherkin": r"features/.+\.feature(?:\.md)?",
    "Backlog.md": r"\.?backlog/tasks/.+\.md",
}
_ANY_PLACE = "(?i)(?:^|/)(?:" + "|".join(f"({pattern})" for pattern in _PLACES.values()) + ")$"
_HINTS = ("specs/", "openspec/", "_bmad-output/", "docs/", "features/", "backlog/")
_HISTORY = (
    r"(?i)(?:^|/)(?:openspec/(?:changes/archive|schemas)|\.?backlog/(?:archive|completed|drafts)"
    r"|(?:specs|stories|_bmad-output(?:/[^/]+)?)/(?:_?archived?|_?templates?)|_bmad)/"
)


def in_criteria_folder(source: str) -> bool:
    return any(part in CRITERIA_FOLDERS for part in source.lower().split("/")[:-1])


def may_hold_specs(folder: str) -> bool:
    """A quick no for most folders, which spares compiling the patterns."""
    return any(hint in folder.lower() for hint in _HINTS)


def is_history(source: str) -> bool:
    """Say whether a path is in an owner's archive or among its templates."""
    return ("_bmad" in source or may_hold_specs(source)) and bool(re.search(_HISTORY, source))


def owner_of(source: str) -> str | None:
    """Name the tool whose conventional place this is."""
    match = may_hold_specs(source) and re.search(_ANY_PLACE, source)
    return list(_PLACES)[(match.lastindex or 1) - 1] if match and not is_history(source) else None


def backlog_folder_in(config: str) -> str:
    """Give the folder that Backlog.md's settings name, with its final slash, or else nothing."""
    match = re.search(r"""(?m)^backlog_directory:[ \t]*["']?([^"'#\r\n]+)""", config)
    names = match[1].strip().replace("\\", "/").split("/") if match else ()
    return "".join(name + "/" for name in names if name not in ("", "."))


def holds_scenarios(source: str) -> bool:
    """Backlog.md's tasks are checks. The other tools' criteria are scenarios."""
    return owner_of(source) not in (None, "Backlog.md")
