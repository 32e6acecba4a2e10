"""A tab over criteria that live in documents: filters, notes, flags and live updates."""

import time
from collections.abc import Callable
from functools import partial

from ..model.errors import Refusal
from ..model.state import ARCHITECT, LOOK_NOW, REVIEW
from ..model.summary import FLAGGED, QUEUED
from ..review import decisions, filters
from ..review.arrangement import Arrangement
from ..review.decisions import Outcome
from ..review.filters import Narrowing, View
from ..review.listing import Listed, Listing
from ..review.lookup import Located
from ..review.shelf import Shelf
from ..review.transcript import Line
from ..workspace.catalog import Catalog
from . import criterion_text
from .editor import Writing
from .overlays import Choice
from .tab import Detail, Scan, Tab

GUARD_SECONDS = 1.0


class CriteriaTab(Tab):
    views: tuple[View, ...] = filters.VIEWS

    def __init__(self, catalogs: list[Catalog], arrangement: Arrangement) -> None:
        super().__init__()
        self.shelf = Shelf(catalogs)
        self.arrangement = arrangement
        self.view = self.views[0]
        self.narrowings: dict[str, Narrowing] = {}
        self.item: Located | None = None
        """The criterion exactly as it is on screen, which is what a decision is about."""
        self._guarded_until = 0.0

    def describe_item(self, item: Located, listed: Listed) -> Detail:
        raise NotImplementedError

    def describe_nothing(self) -> Detail:
        raise NotImplementedError

    @property
    def catalogs(self) -> list[Catalog]:
        return [each for each in self.shelf.catalogs if self.station.shows(each.project)]

    def count(self, admits: Callable[[str, int], object]) -> int:
        kinds = (pair for catalog in self.catalogs for pair in catalog.kinds.items())
        return sum(number for kind, number in kinds if admits(*kind))

    def build_listing(self) -> Listing:
        narrowings = list(self.narrowings.values())
        view = self.view
        if self.filter_text.strip():
            narrowings.append(filters.holding_words(self.filter_text))
            view = filters.EVERYTHING if view is filters.QUEUE else view
        narrowed = narrowings or view is not self.views[0]
        self.list.when_empty = "Nothing matches." if narrowed else "Nothing needs a decision."
        nothing = not any(catalog.kinds or catalog.problems for catalog in self.catalogs)
        self.set_class(nothing, "empty")
        return self.arrangement.listing(self.catalogs, view, narrowings)

    def list_title(self) -> str:
        searching = self.filter_text.strip() and self.view is filters.QUEUE
        parts = [(filters.EVERYTHING if searching else self.view).title, *self.narrowings]
        return " · ".join(parts + [f"/{self.filter_text}"] * bool(self.filter_text))

    def badge(self) -> Line:
        flagged = self.count(lambda _, marks: marks & FLAGGED)
        problems = sum(len(catalog.problems) for catalog in self.catalogs)
        return [
            (f" {self.count(lambda _, marks: marks & QUEUED):,}", "text"),
            (f" ●{flagged:,}" if flagged else "", "urgent"),
            (f" !{problems:,}" if problems else "", "bad"),
        ]

    def describe(self) -> Detail:
        listed = self.selected
        self.item = self.shelf.locate(listed) if listed else None
        if listed and listed.problem:
            return criterion_text.problem_detail(listed.problem, self.shelf.excerpt(listed))
        if listed and self.item:
            return self.describe_item(self.item, listed)
        if listed:
            return Detail([], [[("This item has just changed on disk.", "quiet")]])
        return self.describe_nothing()

    def applies(self, action: str) -> bool:
        if self.station.keymap.actions[action].writes and self.item is None:
            return False
        if action == "handled":
            return bool(self.item and self.item.criterion.notes)
        return super().applies(action)

    # Live updates.

    def scan(self) -> Scan:
        catalogs = [catalog.refreshed() for catalog in self.shelf.catalogs]
        folders = [folder for catalog in catalogs for folder in catalog.folders]
        return Scan(folders, partial(self.take_catalogs, catalogs))

    def take_catalogs(self, catalogs: list[Catalog]) -> None:
        """Show an outside edit, staying on the same item, and guard against a decision unread."""
        seen, had = self.item, self.selected
        changed = self.shelf.differs_from(catalogs)
        followed = self.shelf.replace(catalogs, had)
        if not changed:
            return
        self.rebuild(followed, steady=True)
        if seen is None:
            return
        if followed is None or not followed.is_same(self.selected):
            self._guard(f"{seen.name} has left this list.")
        elif self.item and self.item.criterion.fingerprint != seen.criterion.fingerprint:
            self._guard(f"{self.item.name} was reworded just now; read it again.")

    def _guard(self, message: str) -> None:
        self._guarded_until = time.monotonic() + GUARD_SECONDS
        if self.display:
            self.station.tell(message, "warning")

    # Writing.

    def current(self) -> Located:
        if self.item is None:
            raise Refusal("the item is gone from its document")
        if time.monotonic() < self._guarded_until:
            raise Refusal("what is selected changed a moment ago; read it, then press again")
        return self.item

    def act(self, decide: Callable[[Located], Outcome], advance: bool = True) -> None:
        """Carry out a decision on the selected item, show it, and say what changed."""
        item, wanted = self.current(), self.next_item() if advance else None
        try:
            outcome = decide(item)
        finally:
            self.station.look_again()
        self.after_write(item, wanted or self.selected)
        warning = f". Note: {outcome.warning}" if outcome.warning else ""
        self.station.tell(f"{outcome}{warning}", "warning" if warning else "good")

    def after_write(self, item: Located, wanted: Listed | None) -> None:
        self.revision += 1
        self.rebuild(self.shelf.reread(item.project, item.criterion.source, wanted))

    def do_note(self) -> None:
        item = self.current()

        def save(text: str) -> None:
            note = decisions.compose(text, ARCHITECT)
            self.act(lambda now: decisions.write_note(now, note))

        name = self.shelf.draft_name(item, self.station.editor.drafts_of(item.project.root))
        self.station.write(Writing(f"Note on {item.name}", item.project.root, name, save))

    def do_handled(self) -> None:
        self.act(decisions.close_discussion, advance=False)

    def do_look_now(self) -> None:
        self._toggle(LOOK_NOW)

    def do_review(self) -> None:
        self._toggle(REVIEW)

    def _toggle(self, flag: str) -> None:
        raised = flag not in self.current().criterion.flags
        self.act(lambda item: decisions.set_flag(item, ARCHITECT, flag, raised), advance=False)

    # Finding.

    def view_choices(self) -> list[Choice]:
        def counted(view: View) -> int:
            if view is filters.PROBLEMS:
                return sum(len(catalog.problems) for catalog in self.catalogs)
            return self.count(view.admits)

        return [
            Choice(view.title, f"{counted(view):,}", partial(self.set_view, view))
            for view in self.views
        ]

    def set_view(self, view: View) -> None:
        self.view = view
        self.refilter()

    def do_view(self) -> None:
        self.station.chooser.open("Show", self.view_choices(), self.views.index(self.view))

    def do_back(self) -> None:
        if self.filter_text or self.has_class("zoomed") or self.has_class("reading"):
            super().do_back()
        else:
            self.narrowings = {}
            self.set_view(self.views[0])

    def do_reload(self) -> None:
        self.revision += 1
        self.scan().take()
        self.arrangement.forget_order()
        self.rebuild(self.selected)
        self.station.look_again()
        self.station.tell("Reloaded.")
