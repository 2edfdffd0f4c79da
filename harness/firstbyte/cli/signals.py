"""Every request to stop acts as one Ctrl-C, after which the command tidies up and reports."""

import math
import os
import signal
import sys
import threading
import time

_TIDY_SECONDS = 3
"""A repeat within this time, as `timeout` sends, must not cut the tidying short."""


def interrupt_on_signals() -> None:
    last, latest = -math.inf, int(signal.SIGINT)

    def interrupt(number: int, _: object) -> None:
        nonlocal last, latest
        if time.monotonic() - last > _TIDY_SECONDS:
            last, latest = time.monotonic(), number
            raise KeyboardInterrupt

    def resend(lost: "sys.UnraisableHookArgs") -> None:
        """Python drops what is raised in a finalizer or in a garbage collector's callback."""
        nonlocal last
        if lost.exc_type is not KeyboardInterrupt:
            return sys.__unraisablehook__(lost)
        last = -math.inf
        return threading.Timer(0.05, os.kill, (os.getpid(), latest)).start()

    sys.unraisablehook = resend
    for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
        if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, interrupt)
