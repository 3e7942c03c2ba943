"""Grading a class: each notebook runs in a sandbox, and its answers are judged outside it."""
