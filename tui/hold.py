"""A moment in which no decision is taken, since a key on its way was meant for other words."""

import time

from ..model.errors import Refusal

HOLD_SECONDS = 1.0


class Hold:
    def __init__(self) -> None:
        self._until = 0.0

    def begin(self) -> None:
        self._until = time.monotonic() + HOLD_SECONDS

    def release(self) -> None:
        self._until = 0.0

    def check(self) -> None:
        if time.monotonic() < self._until:
            raise Refusal("what is selected changed a moment ago; read it, then press again")
