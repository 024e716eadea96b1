"""Ends a command's work at once on SIGINT or SIGTERM, and lets it say so in peace."""

import contextlib
import gc
import signal
from collections.abc import Generator

_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGALRM)
_AGAIN_AFTER = 0.5
_NEVER = 2**31 - 1


def _interrupt(*_: object) -> None:
    # Python drops an exception in a finalizer or a fork's hook, so this one recurs until it has got through.
    signal.setitimer(signal.ITIMER_REAL, _AGAIN_AFTER)
    raise KeyboardInterrupt


@contextlib.contextmanager
def interruptible() -> Generator[None]:
    """Within, a signal raises KeyboardInterrupt. Afterwards, it is ignored.

    No handler runs while Python collects garbage, which takes seconds among the IR of a large program. So
    only young objects are collected, and none at exit.
    """
    gc.set_threshold(gc.get_threshold()[0], _NEVER)
    for number in _SIGNALS:
        signal.signal(number, _interrupt)
    try:
        yield
    finally:
        for number in _SIGNALS:
            signal.signal(number, signal.SIG_IGN)
        signal.setitimer(signal.ITIMER_REAL, 0)
        gc.freeze()
