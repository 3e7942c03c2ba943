"""The time limits that both sides of the sandbox count on, in multiples of `cell_seconds`."""

PATIENCE = 3  # Code that waits, and so uses no processor time, is stopped after this long.
SLOW_CELLS = 3  # After this long, or this many stopped statements, the rest get a tenth each.
PASSES = 4  # A notebook whose cells are out of order is run again, up to this many times in all.
MAX_RESTARTS = 10  # Of the kernel, besides one for each exercise.


def notebook_seconds(cell_seconds: float, exercises: int) -> float:
    """The time on the clock for all the attempts at one notebook."""
    return 120 + PATIENCE * cell_seconds * (2 * SLOW_CELLS + exercises)
