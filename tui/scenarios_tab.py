"""The Scenarios tab."""

from collections.abc import Callable
from functools import partial

from textual.app import ComposeResult

from ..model.errors import Refusal
from ..model.state import ACCEPTED
from ..review import decisions
from ..review.arrangement import Arrangement
from ..review.filters import RECORDING_FILTERS, with_keys
from ..review.listing import Listed
from ..review.lookup import Located
from ..review.transcript import Line
from ..workspace.catalog import Catalog
from ..workspace.recordings import MATCHED, Recording, Recordings
from ..workspace.registry import Project
from . import criterion_text
from .criteria_tab import CriteriaTab
from .overlays import Choice
from .tab import Detail, Scan
from .video.pane import VideoPane

_WATCHING_KEYS = {
    "play": "play",
    "seek_forward": "seek",
    "zoom_in": "zoom",
    "accept": "accept",
    "verify": "verified",
    "note": "note",
    "fullscreen": "back",
    "pan_right": "pan",
    "step_forward": "step",
    "help": "help",
}


class ScenariosTab(CriteriaTab):
    title = "Scenarios"

    def __init__(self, catalogs: list[Catalog]) -> None:
        super().__init__(catalogs, Arrangement())
        self.video = VideoPane(self)
        self.prose.after_resize = self.video.fit
        self.play_on_opening: str | None = None
        self._recordings: dict[str, Recordings] = {}

    def compose(self) -> ComposeResult:
        yield self.list
        with self.detail:
            yield self.prose
            yield self.video

    # Recordings. They are first looked for off this thread, so they do not delay the opening.

    def scan(self, projects: list[Project]) -> Scan:
        catalogs = self.shelf.refreshed(projects)
        found, refusals = {}, []
        for catalog in catalogs:
            try:
                found[catalog.project.root] = Recordings(catalog)
            except Refusal as refusal:
                refusals.append(str(refusal))

        def take() -> None:
            before, self._recordings = self._recordings, found
            self.take_catalogs(catalogs)
            if [each.clips for each in before.values()] != [each.clips for each in found.values()]:
                self.rebuild(self.selected, steady=True)
            if refusals:
                self.station.tell(f"Recordings cannot be found: {refusals[0]}.", "bad")
            self._start_playing()

        folders = [folder for each in (*catalogs, *found.values()) for folder in each.folders]
        return Scan(folders, take)

    def _start_playing(self) -> None:
        key, self.play_on_opening = self.play_on_opening, None
        if key and self.reveal(self.shelf.catalogs[0].project, key):
            self.add_class("cinema")
            self.video.do_play()

    def recording_of(self, project: Project, item_id: str | None) -> Recording | None:
        recordings = self._recordings.get(project.root)
        return recordings.find(item_id) if recordings else None

    def sign_of(self, listed: Listed) -> Line:
        recording = self.recording_of(listed.project, listed.row.id)
        if recording is None:
            return []
        return [("▷", "warning") if recording.how == MATCHED else ("▶", "value")]

    def settle(self) -> None:
        item = self.item
        self.video.show(item and self.recording_of(item.project, item.criterion.id))
        if not self.display:
            self.video.pause()

    def handler(self, action: str) -> Callable[[], object] | None:
        return super().handler(action) or getattr(self.video, f"do_{action}", None)

    def applies(self, action: str) -> bool:
        if hasattr(self.video, f"do_{action}"):
            return self.video.recording is not None
        return super().applies(action)

    def footer_labels(self) -> dict[str, str]:
        return _WATCHING_KEYS if self.has_class("cinema") else {}

    def view_choices(self) -> list[Choice]:
        return super().view_choices() + [
            Choice(
                title, "on" * (title in self.narrowings), partial(self.narrow_by_recording, name)
            )
            for name, (title, _) in RECORDING_FILTERS.items()
        ]

    def narrow_by_recording(self, wanted: str) -> None:
        """Turn one of these filters on, in place of any other, or off if it is on."""
        for name, (title, admits) in RECORDING_FILTERS.items():
            if self.narrowings.pop(title, None) is None and name == wanted:
                self.narrowings[title] = with_keys(
                    lambda catalog, key, admits=admits: admits(
                        self.recording_of(catalog.project, key)
                    )
                )
        self.refilter()

    def do_note(self) -> None:
        self.video.pause()
        super().do_note()

    def do_back(self) -> None:
        if self.has_class("cinema"):
            self.remove_class("cinema")
        else:
            super().do_back()

    # Scenarios.

    def progress(self) -> tuple[int, int, str]:
        accepted = self.count(lambda label, _: label == ACCEPTED)
        return accepted, self.count(lambda *_: True), ACCEPTED

    def describe_item(self, item: Located, listed: Listed) -> Detail:
        criterion = item.criterion
        lines = [
            *criterion_text.opening(criterion),
            [],
            *criterion_text.wording(criterion),
            *criterion_text.discussion(criterion.notes),
            [],
            *criterion_text.facts(criterion),
        ]
        return Detail(criterion_text.heading_of(criterion, listed.row.label), lines)

    def describe_nothing(self) -> Detail:
        if self.has_class("empty"):
            return criterion_text.first_steps(", ".join(c.project.name for c in self.catalogs))
        shown = self.station.keymap.shown
        hint = f"{shown('view')} chooses what to show; {shown('back')} goes back to the queue."
        return Detail([], [[(self.list.when_empty, "title")], [(hint, "quiet")]])

    def do_accept(self) -> None:
        self.act(decisions.accept)

    def do_verify(self) -> None:
        self.act(decisions.verify)

    def do_reject(self) -> None:
        self.act(decisions.reject)
