"""The workstation: its frame, and the routing of keys to actions."""

import asyncio
import signal
import threading
from collections.abc import Callable
from functools import partial

from textual import events
from textual.app import App, ComposeResult
from textual.containers import Container
from textual.message import Message

from ..model.errors import Refusal
from ..workspace import git, settings
from ..workspace.catalog import Catalog
from ..workspace.registry import Project
from ..writers.files import describe
from . import clipboard
from .bars import Button, ButtonBar, MessageLine
from .drawing import progress_bar
from .editor import Editor, Writing
from .help_text import help_lines
from .keys import EDITOR, MOVE, Action, Keymap, canonical
from .overlays import Choice, Chooser, Pager, typed_into
from .scenarios_tab import ScenariosTab
from .tab import Tab
from .themes import DEFAULT_THEME, THEMES, textual_theme
from .watcher import Watcher

_STACKED_BELOW_COLUMNS = 100


class Arrived(Message):
    """Another thread has work for this one."""

    def __init__(self, work: Callable[[], object]) -> None:
        super().__init__()
        self.work = work


class Workstation(App[None], inherit_bindings=False):
    CSS_PATH = "workstation.tcss"
    TITLE = "criteria-review"
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False
    AUTO_FOCUS = None

    def __init__(
        self, catalogs: list[Catalog], shown: Project | None = None, read_only: bool = False
    ) -> None:
        super().__init__()
        self.projects = [catalog.project for catalog in catalogs]
        self.shown = shown if len(catalogs) > 1 else self.projects[0]
        """The one project in view, or None for all of them."""
        self.read_only = read_only
        self.settings = settings.load((shown or self.projects[0]).root)
        self.keymap = Keymap(self.settings.get("keys", {}))
        self._clipboard_method = self._setting("clipboard", clipboard.METHODS)
        for name in THEMES:
            self.register_theme(textual_theme(name))
        self.theme = self._setting("theme", (DEFAULT_THEME, *THEMES))
        self.scenarios = ScenariosTab(catalogs)
        self.tabs: list[Tab] = [self.scenarios]
        self.tab: Tab = self.scenarios
        self.editor = Editor()
        self.chooser = Chooser(self.perform)
        self.pager = Pager()
        self.message_line = MessageLine()
        self.filtering = False
        self._header, self._footer = ButtonBar("header"), ButtonBar("footer", keep_last=True)
        self._watcher = Watcher(self._scan)
        self._branches = {project.root: git.branch(project.root) for project in self.projects}

    def _setting(self, name: str, allowed: tuple[str, ...]) -> str:
        value = self.settings.get(name, allowed[0])
        if value not in allowed:
            choices = ", ".join(dict.fromkeys(allowed))
            raise Refusal(f"settings: there is no {name} {value!r}; use {choices}")
        return value

    def compose(self) -> ComposeResult:
        yield self._header
        yield Container(*self.tabs, id="tabs")
        yield self.editor
        yield self.message_line
        yield self._footer
        yield self.chooser
        yield self.pager

    def on_mount(self) -> None:
        self.screen.set_class(self.size.width < _STACKED_BELOW_COLUMNS, "stacked")
        for tab in self.tabs:
            tab.display = tab is self.tab
            tab.rebuild()
        self.call_after_refresh(self._watcher.start)
        if not self.is_headless and threading.current_thread() is threading.main_thread():
            for number in (signal.SIGHUP, signal.SIGTERM):
                asyncio.get_running_loop().add_signal_handler(number, self.do_quit)

    def on_unmount(self) -> None:
        self._watcher.stop()

    def on_resize(self, event: events.Resize) -> None:
        self.screen.set_class(event.size.width < _STACKED_BELOW_COLUMNS, "stacked")

    # What the tabs ask of the frame.

    def shows(self, project: Project) -> bool:
        return self.shown is None or self.shown.root == project.root

    def tell(self, message: str, tone: str = "text") -> None:
        if not self.filtering:
            self.message_line.show([(message, tone)] if message else [])

    def perform(self, work: Callable[[], object]) -> None:
        """Do something, and say why not if it is refused."""
        try:
            work()
        except Refusal as refusal:
            self.tell(f"Not done: {refusal}.", "bad")
        except OSError as error:
            self.tell(f"Not done: {error.filename or 'the disk'}: {describe(error)}.", "bad")
        self.redraw_bars()

    def hand_over(self, work: Callable[[], object]) -> None:
        """Have work done on the interface's thread. Any thread may call this."""
        self.post_message(Arrived(work))

    def on_arrived(self, message: Arrived) -> None:
        self.perform(message.work)

    def write(self, writing: Writing) -> None:
        self.editor.open(writing)
        self.screen.add_class("writing")

    def copy_text(self, text: str) -> None:
        if self._clipboard_method != "native":
            self.copy_to_clipboard(text)
        if self._clipboard_method != "osc52":
            clipboard.copy_natively(text)
        self.tell(f"Copied {text}")

    def look_again(self) -> None:
        self._watcher.request()

    def _scan(self) -> list[str]:
        folders = []
        for tab in self.tabs:
            revision = tab.revision
            try:
                scan = tab.scan()
            except Refusal as refusal:
                self.hand_over(partial(self.tell, str(refusal), "bad"))
                folders += [project.root for project in self.projects]
            else:
                self.hand_over(partial(self._take, tab, revision, scan.take))
                folders += scan.folders
        self._branches = {project.root: git.branch(project.root) for project in self.projects}
        return folders + [f for project in self.projects if (f := git.git_folder(project.root))]

    def _take(self, tab: Tab, revision: int, take: Callable[[], None]) -> None:
        if revision == tab.revision:
            take()
        else:
            self.look_again()

    # Keys. They are handled here, in order, and never queued on a widget: otherwise the text
    # typed just after `n` could be read as decisions before the editor had the focus.

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key) and not event.is_forwarded:
            if event.key in ("alt+j", "alt+k"):  # How a terminal reports esc and then a quick move.
                await self._take_key(events.Key("escape", None))
                event = events.Key(event.key[-1], event.key[-1])
            await self._take_key(event)
            self.redraw_bars()
        elif isinstance(event, events.Paste) and not event.is_forwarded:
            self._take_paste(event.text)
        else:
            await super().on_event(event)

    async def _take_key(self, event: events.Key) -> None:
        key = canonical(event.key, event.character)
        actions = self.keymap.bound_to(key, in_editor=bool(self.editor.writing))
        if self.chooser.display:
            self.chooser.take_key(event)
        elif self.pager.display:
            self.pager.take_actions([action.name for action in actions])
        elif self.editor.writing and (actions or key == "ctrl+c"):
            self.invoke(actions[0].name if actions else "leave_note")
        elif self.editor.writing:
            await self.editor.take_key(event)
        elif self.filtering:
            self._take_filter_key(event)
        elif action := next((each for each in actions if self._applies(each.name)), None):
            self.tell("")
            self.invoke(action.name)

    def _take_paste(self, text: str) -> None:
        if self.editor.writing:
            self.editor.type_text(text)
        elif self.filtering:
            self._filter_by(self.tab.filter_text + " ".join(text.split())[:200])

    def _take_filter_key(self, event: events.Key) -> None:
        if event.key in ("down", "up"):
            self.invoke(event.key)
            return
        cancelled = event.key in ("escape", "ctrl+c")
        self.filtering = not cancelled and event.key not in ("enter", "tab")
        self._filter_by("" if cancelled else typed_into(self.tab.filter_text, event))

    def _filter_by(self, text: str) -> None:
        if text != self.tab.filter_text:
            self.tab.filter_text = text
            self.tab.refilter()
        prompt = [("/", "key"), (text, "text"), ("▏", "accent")]
        self.message_line.show(prompt if self.filtering else [])

    def _applies(self, name: str) -> bool:
        if name == "project":
            return len(self.projects) > 1
        return hasattr(self, f"do_{name}") or self.tab.applies(name)

    def invoke(self, name: str) -> None:
        if self.read_only and self.keymap.actions[name].writes:
            self.tell("This workstation is read-only.", "warning")
        else:
            self.perform(getattr(self, f"do_{name}", None) or getattr(self.tab, f"do_{name}"))

    def _offered(self) -> list[Action]:
        return [
            action
            for action in self.keymap.actions.values()
            if (action.group == EDITOR) == bool(self.editor.writing)
            and self._applies(action.name)
            and not (self.read_only and action.writes)
        ]

    # The bars.

    def redraw_bars(self) -> None:
        self._header.show(list(map(self._tab_button, self.tabs)), self._standing())
        if self.chooser.display or self.pager.display or self.filtering:
            hints = {"j k": "scroll"} if self.pager.display else {"↑ ↓": "move", "enter": "done"}
            hints["esc"] = "clear" if self.filtering else "close"
            buttons = [_key_button(key, label, lambda: None) for key, label in hints.items()]
        else:
            buttons = [
                _key_button(
                    self.keymap.shown(each.name), each.label, partial(self.invoke, each.name)
                )
                for each in self._offered()
                if each.label and each.keys
            ]
        self._footer.show(buttons)

    def _tab_button(self, tab: Tab) -> Button:
        current = tab is self.tab
        name = (f" {self.tabs.index(tab) + 1} {tab.title} ", "key badge" if current else "quiet")
        return Button([(" ", "text"), name, *tab.badge(), (" ", "text")], lambda: None)

    def _standing(self) -> list[list[tuple[str, str]]]:
        """Give the project and its progress, in ever shorter forms."""
        name = [(self.shown.name if self.shown else "all projects", "title"), (" ", "text")]
        branch = self._branches.get(self.shown.root) if self.shown else None
        where = [*name, (f"{branch} " if branch else "", "quiet")]
        done, total, word = self.tab.progress() or (0, 0, "")
        if not total:
            return [where, name]
        count = [(f" {done:,}/{total:,} {word} ", "text")]
        bar = [(" ", "text"), *progress_bar(done, total), *count]
        return [where + bar, name + bar, name + count, name]

    # Actions of the frame.

    def do_filter(self) -> None:
        self.filtering = True
        self._filter_by(self.tab.filter_text)

    def do_save_note(self) -> None:
        self.editor.save()
        self.screen.remove_class("writing")

    def do_leave_note(self) -> None:
        kept = self.editor.writing and self.editor.text.strip() not in (
            "",
            self.editor.writing.initial,
        )
        self.editor.close()
        self.screen.remove_class("writing")
        self.tab.rebuild(self.tab.selected, steady=True)
        self.tell("Draft kept." if kept else "")

    def do_project(self) -> None:
        def choice(catalog: Catalog) -> Choice:
            project = catalog.project
            title = " · ".join(filter(None, (project.name, self._branches.get(project.root))))
            queued = sum(summary.queued for summary in catalog.summaries())
            aside = "missing" if catalog.is_missing else f"{queued:,} of {catalog.kinds.total():,}"
            return Choice(title, aside, partial(self.show_project, project))

        choices = [Choice("All projects", "", partial(self.show_project, None))]
        choices += map(choice, self.scenarios.shelf.catalogs)
        roots = [None, *(project.root for project in self.projects)]
        self.chooser.open("Project", choices, roots.index(self.shown and self.shown.root))

    def show_project(self, project: Project | None) -> None:
        self.shown = project
        for tab in self.tabs:
            tab.refilter()

    def do_theme(self) -> None:
        choices = [Choice(name, "", partial(self._use_theme, name)) for name in THEMES]
        self.chooser.open("Theme", choices, list(THEMES).index(self.theme))

    def _use_theme(self, name: str) -> None:
        self.theme = name
        for tab in self.tabs:
            tab.redraw()
        self.tell(f"To keep it, put `theme: {name}` in your settings.yaml.")

    def do_palette(self) -> None:
        choices = [
            Choice(each.description, self.keymap.shown(each.name), partial(self.invoke, each.name))
            for each in sorted(self._offered(), key=lambda each: each.group == MOVE)
            if each.name != "palette"
        ]
        self.chooser.open("Commands", choices)

    def do_help(self) -> None:
        def offered(name: str) -> bool:
            return hasattr(self, f"do_{name}") or hasattr(self.tab, f"do_{name}")

        self.pager.open(f"Keys · {self.tab.title}", help_lines(self.keymap, offered))

    def do_quit(self) -> None:
        self.editor.keep_draft()
        self.exit()


def _key_button(key: str, label: str, press: Callable[[], object]) -> Button:
    return Button([(f" {key}", "key"), (f" {label} ", "quiet")], press)
