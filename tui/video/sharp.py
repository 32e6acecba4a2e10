"""Laying a paused frame over its half blocks, pixel for pixel, where the terminal can."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from textual.geometry import Region
from textual.timer import Timer

from .player import Frame

if TYPE_CHECKING:
    from .pane import VideoPane

_REST_SECONDS = 0.15
Subject = tuple[Frame, Region]


class SharpStill:
    def __init__(self, pane: "VideoPane") -> None:
        self._pane = pane
        self._subject: Subject | None = None
        self._sequence = ""
        self._timer: Timer | None = None

    def reconsider(self) -> None:
        """Take the still away if it is out of date, and ask for one once the picture rests."""
        pane, station = self._pane, self._pane.station
        able = station.graphics.protocol and not station.link.is_slow
        frame = pane.resting_frame() if able and pane.recording else None
        subject = (frame, pane.picture.region) if frame else None
        if subject == self._subject:
            return
        if self._sequence:
            station.send_raw(station.graphics.erase())
            pane.picture.refresh()  # A sixel goes only when its cells are drawn again.
        self._subject, self._sequence = subject, ""
        self._after_rest(self._request)

    def overdrawn(self) -> None:
        if self._sequence and self._pane.station.graphics.protocol == "sixel":
            self._after_rest(self._send)

    def _after_rest(self, work: Callable[[], None]) -> None:
        if self._timer:
            self._timer.stop()
        self._timer = self._pane.set_timer(_REST_SECONDS, work) if self._subject else None

    def _request(self) -> None:
        subject, station = self._subject, self._pane.station
        if subject is None or not subject[1].area:
            return
        columns, rows = subject[1].size
        cell_width, cell_height = station.graphics.cell_pixels

        def encode(frame: Frame) -> None:
            sequence = station.graphics.encode(*frame, columns, rows)
            station.hand_over_quietly(partial(self._take, subject, sequence))

        self._pane.player.still(columns * cell_width, rows * cell_height, encode)

    def _take(self, subject: Subject, sequence: str) -> None:
        if subject == self._subject:
            self._sequence = sequence
            self._send()

    def _send(self) -> None:
        if self._subject and self._sequence:
            station = self._pane.station
            station.send_raw(station.graphics.place(self._sequence, *self._subject[1].offset))
