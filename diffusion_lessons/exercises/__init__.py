"""Exercises: their format, their checkers, and assignments. These names are for writing one."""

from .draws import Cases, Draw
from .exercise import Exercise, Mistake

__all__ = ["Cases", "Draw", "Exercise", "Mistake"]
