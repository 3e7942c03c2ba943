"""Exercises: their format, their checkers, assigning and grading."""

import lazy_loader

# Names load on first use, because the process that supervises a submission needs no torch.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
