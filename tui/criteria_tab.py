"""A tab over criteria that live in documents: filters, notes, flags and live updates."""

from collections.abc import Callable
from functools import partial

from ..model.glossary import NO_GLOSSARY, Glossary
from ..model.summary import FLAGGED, QUEUED
from ..review import filters
from ..review.arrangement import Arrangement
from ..review.filters import Narrowing, View
from ..review.listing import Listed, Listing
from ..review.lookup import Located
from ..review.searching import WordSearch
from ..review.shelf import Shelf, excerpt_at
from ..review.steering import listed_as
from ..review.terms import holding_words_or_terms
from ..review.transcript import Line
from ..workspace.catalog import Catalog
from ..workspace.registry import Project
from . import criterion_text, scenario_detail
from .acting import Acting
from .drawing import shorten
from .overlays import Choice
from .reading_place import ReadingPlace, Surprise
from .slow_facts import SlowFacts
from .tab import Detail, Scan, Tab
from .terms import Terms


class CriteriaTab(Tab):
    views: tuple[View, ...] = filters.VIEWS

    def __init__(self, catalogs: list[Catalog], arrangement: Arrangement) -> None:
        super().__init__()
        self.shelf = Shelf(catalogs)
        self.terms = Terms()
        self.arrangement = arrangement
        self.view = self.views[0]
        self.narrowings: dict[str, Narrowing] = {}
        self.acting = Acting(self)
        self.delegates.append(self.acting)
        self.item: Located | None = None
        """The criterion exactly as it is on screen, which is what a decision is about."""
        self._place = ReadingPlace(self.shelf)
        self._search = WordSearch()
        self._slow = SlowFacts(self)

    def describe_item(self, item: Located, listed: Listed) -> Detail:
        raise NotImplementedError

    def background_of(
        self, item: Located, glossary: Glossary = NO_GLOSSARY
    ) -> scenario_detail.Background | None:
        """Give what git and the journal know of an item, once that has been found."""
        criterion = item.criterion
        if not scenario_detail.has_background(criterion):
            return None
        subject = item.path, item.key, criterion.wording, criterion.state
        find = partial(scenario_detail.background_of, item, glossary)
        return self._slow.get("past", subject, find)

    def describe_nothing(self) -> Detail:
        shown = self.station.keymap.shown
        hint = f"{shown('view')} chooses what to show; {shown('back')} goes back to the queue."
        return Detail([], [[(self.list.when_empty, "title")], [(hint, "quiet")]])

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
            narrowings.append(holding_words_or_terms(self.filter_text, self._search, self.terms.of))
            view = filters.EVERYTHING if view is filters.QUEUE else view
        narrowed = narrowings or view is not self.views[0]
        self.list.when_empty = "Nothing matches." if narrowed else "Nothing needs a decision."
        nothing = not any(catalog.kinds or catalog.problems for catalog in self.catalogs)
        self.set_class(nothing, "empty")
        return self.arrangement.listing(self.catalogs, view, narrowings)

    def shown_row(self, listed: Listed) -> tuple[str, str, str]:
        return listed.row.id or "", listed.row.label, self.terms.title_of(listed)

    def list_title(self) -> str:
        searching = self.filter_text.strip() and self.view is filters.QUEUE
        parts = [(filters.EVERYTHING if searching else self.view).title, *self.narrowings]
        parts += [f"/{self.filter_text}"] * bool(self.filter_text)
        parts += [f"{len(self.acting.chosen):,} selected"] * bool(self.acting.chosen)
        return " · ".join(parts)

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
        self._guard_against(self._place.note_drawn(listed, self.item))
        if listed and listed.problem:
            return criterion_text.problem_detail(listed.problem, excerpt_at(listed))
        if listed and self.item:
            return self.describe_item(self.item, listed)
        if listed:
            return Detail([], [[("This item has just changed on disk.", "quiet")]])
        return self.describe_nothing()

    def applies(self, action: str) -> bool:
        needs_item = self.station.keymap.actions[action].writes and action not in (
            "undo",
            "edit",
            "cancel",
        )
        if needs_item and self.item is None and not self.acting.chosen:
            return False
        if action == "track" and not self.acting.chosen:
            return bool(self.item and not self.item.criterion.tracked)
        if action == "history":
            return self.item is not None
        if action == "handled" and not self.acting.chosen:
            return bool(self.item and self.item.criterion.notes)
        return super().applies(action)

    # Live updates.

    def scan(self, projects: list[Project]) -> Scan:
        catalogs = self.shelf.refreshed(projects)
        folders = [folder for catalog in catalogs for folder in catalog.folders]
        return Scan(folders, partial(self.take_catalogs, catalogs))

    def take_catalogs(self, catalogs: list[Catalog], relist: bool = False) -> None:
        """Show an outside edit, staying on the same item."""
        seen, had, first_look = self._place.words, self.selected, not self.shelf.catalogs
        changed = self.shelf.differs_from(catalogs)
        arrivals = self.shelf.newly_waiting(catalogs)
        followed = self._place.follow_into(catalogs, had, bool(self.station.editor.writing))
        if not (changed or relist):
            self.redraw()
            return
        self.rebuild(followed, steady=True)
        if arrivals and not self.station.own_change:
            self.station.notice(self._news_of(arrivals))
        if first_look or not self.display or self.station.own_change or not (had or self.selected):
            return
        if followed is None or not followed.is_same(self.selected):
            self.station.hold.begin()
            if seen:
                self.station.tell(f"{seen.name} has left this list.", "warning")

    def _guard_against(self, surprise: Surprise | None) -> None:
        """Any redraw may read newer words than the last scan found, so each one comes here."""
        if surprise and self.item and self.display:
            self.station.hold.begin()
            if surprise.value:
                self.station.tell(f"{self.item.name} {surprise.value}", "warning")

    def _news_of(self, arrivals: list[Listed]) -> str:
        first = arrivals[0]
        item = self.shelf.locate(first)
        where = "" if self.station.shows(first.project) else f" in {first.project.name}"
        news = f"● {first.row.id or self.terms.title_of(first)}{where}"
        if item and item.criterion.notes:
            note = item.criterion.notes[-1]
            news += f", {note.author or 'note'}: {' '.join(note.text.split())}"
        else:
            news += " is waiting for you"
        more = f" (and {len(arrivals) - 1:,} more)" if len(arrivals) > 1 else ""
        return shorten(news, self.station.size.width - len(more) - 2) + more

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

    def do_history(self) -> None:
        from ..review.past import history_lines

        if self.item:
            self.station.pager.open(f"History of {self.item.name}", history_lines(self.item))

    def do_view(self) -> None:
        self.station.chooser.open("Show", self.view_choices(), self.views.index(self.view))

    def do_back(self) -> None:
        if self.acting.chosen:
            self.acting.choose_none()
            return
        nested = self.filter_text or self.has_class("zoomed") or self.has_class("reading")
        super().do_back()
        if not nested:
            self.narrowings = {}
            self.set_view(self.views[0])

    def sort_afresh(self) -> None:
        self.arrangement.forget_order()
        super().sort_afresh()

    def reveal(self, project: Project, name: str) -> bool:
        catalog = self.shelf.catalog_of(project)
        listed = listed_as(catalog, name) if catalog else None
        if listed is None:
            return False
        if not self.station.shows(project):
            self.station.show_project(project)
        for view in (self.views[0], filters.EVERYTHING):
            if self.list.listing.index_of(listed) is None:
                self.filter_text, self.narrowings = "", {}
                self.set_view(view)
        self.rebuild(listed)
        self.station.show_tab(self)
        return True
