"""Noticing which of the package's functions an answer calls."""

import gc
import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

PACKAGE = "diffusion_lessons."


def call_and_note(function: Callable[..., Any], arguments: tuple[Any, ...], calls: set[str]) -> Any:
    """Call a function, and add to `calls` the name of each place where it enters the package."""
    boundary, previous, collecting = sys._getframe(), sys.getprofile(), False

    # The collector closes generators that other code left behind, which looks like a call.
    def follow_collector(phase: str, _: Any) -> None:
        nonlocal collecting
        collecting = phase == "start"

    def note(frame: FrameType, event: str, _: Any) -> None:
        if event != "call" or collecting or frame.f_code is follow_collector.__code__:
            return
        if _in_package(frame) and not _called_by_package(frame, boundary):
            calls.add(frame.f_code.co_qualname)

    gc.callbacks.append(follow_collector)
    sys.setprofile(note)
    try:
        return function(*arguments)
    finally:
        sys.setprofile(previous)
        gc.callbacks.remove(follow_collector)


def _in_package(frame: FrameType) -> bool:
    return str(frame.f_globals.get("__name__")).startswith(PACKAGE)


def _called_by_package(frame: FrameType, boundary: FrameType) -> bool:
    """What a denoiser among the inputs calls in its turn is not the student's doing."""
    caller = frame.f_back
    while caller is not None and caller is not boundary:
        if _in_package(caller):
            return True
        caller = caller.f_back
    return False
