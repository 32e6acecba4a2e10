"""The Scenarios tab."""

from ..model.state import ACCEPTED
from ..review import decisions
from ..review.arrangement import Arrangement
from ..review.listing import Listed
from ..review.lookup import Located
from ..workspace.catalog import Catalog
from . import criterion_text
from .criteria_tab import CriteriaTab
from .tab import Detail


class ScenariosTab(CriteriaTab):
    title = "Scenarios"

    def __init__(self, catalogs: list[Catalog]) -> None:
        super().__init__(catalogs, Arrangement())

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
