"""Progress on standard error: a live line on a terminal, and a line now and then in a log."""

import time

from rich.console import Console
from rich.live import Live
from rich.text import Text

from .output import note


class StatusLine:
    def __init__(self, interval: float = 10) -> None:
        self.console = Console(stderr=True)
        # With no thread of its own, the process stays safe to fork.
        self.live = Live(
            console=self.console,
            auto_refresh=False,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        self.interval = 0.1 if self.console.is_terminal else interval
        self.shown = time.monotonic()

    def __enter__(self) -> "StatusLine":
        if self.console.is_terminal:
            self.live.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.live.stop()

    def show(self, text: str) -> None:
        if time.monotonic() - self.shown >= self.interval:
            self.shown = time.monotonic()
            if self.console.is_terminal:
                self.live.update(Text(text), refresh=True)
            else:
                note(text)

    def say(self, text: str) -> None:
        """A line that stays."""
        if self.console.is_terminal:
            self.console.print(Text(text))
        else:
            note(text)
