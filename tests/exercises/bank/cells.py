"""The functions of an exercise, as a notebook would hold them after running its cell."""

from diffusion_lessons.exercises.catalogue import load_exercise
from diffusion_lessons.exercises.running import define


def solved(number, name=None):
    """The solution, or the experiment called `name` that comes with it."""
    exercise = load_exercise(number)
    return define(exercise.solution_code)[name or exercise.function_name]


def buggy(number):
    """The function that a "Find the bug" exercise hands out."""
    exercise = load_exercise(number)
    return define(exercise.starter_code)[exercise.function_name]
