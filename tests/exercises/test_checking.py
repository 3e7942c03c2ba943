import gc
import json

import numpy as np
import pytest
import torch

import diffusion_lessons as dl
from diffusion_lessons.exercises.catalogue import load_exercise
from diffusion_lessons.exercises.running import Attempt, define, draw_cases
from tests.exercises.own_exercises import BLEND, GUESS, HALF_LIFE, write


def right(schedule, x, t):
    return x * (schedule.alpha_bar[t] / (1 - schedule.alpha_bar[t]).clamp(min=0.01))[:, None] ** 0.5


def in_place(schedule, x, t):
    return x.copy_(right(schedule, x, t))


def through_the_package(schedule, x, t):
    return dl.forward_marginal(schedule, x, t).mean / schedule.noise[t][:, None].clamp(min=0.1)


@pytest.mark.parametrize(
    "answer",
    [
        right,
        lambda *arguments: right(*arguments).float(),
        lambda *arguments: right(*arguments).numpy().astype(np.float32),
        lambda *arguments: right(*arguments).tolist(),
        lambda s, x, t: right(s, x @ torch.eye(x.shape[1]), t),
        lambda s, x, t: right(s, x.requires_grad_(), t) + 0 * dl.linear_schedule().T,
    ],
)
def test_any_form_of_a_right_answer_passes(tmp_path, answer):
    assert dl.check(write(tmp_path), answer, seed=0)


@pytest.mark.parametrize(
    ("diagnosis", "says", "answer"),
    [
        ("sign", "sign is wrong", lambda *arguments: -right(*arguments)),
        ("factor", "0.5 times", lambda *arguments: right(*arguments) / 2),
        ("shape", "shape (3, 2), and is shape (2, 3)", lambda *arguments: right(*arguments).T),
        ("broadcasting", "broadcast", lambda s, x, t: x * s.snr[t].sqrt()),
        ("not finite", "t = [0, 2, 4]", lambda s, x, t: x * s.snr[t].sqrt()[:, None]),
        ("changes its input", "in place", in_place),
        ("error", "ZeroDivisionError", lambda s, x, t: 1 / 0),
        ("error", "in:       raise SystemExit", lambda s, x, t: exit_now()),
        ("caret for power", "**", lambda s, x, t: x ^ 2),
        ("caret for power", "**", lambda s, x, t: 0.5 ^ 2),
        ("error", "`return` missing", lambda s, x, t: None),
        ("error", "limit is 100000", lambda s, x, t: torch.zeros(()).expand(10**6, 10**6)),
        ("constant", "same result", lambda s, x, t: 0.3),
        ("constant", "same result", 0.3),
        ("calls the package", "forward_marginal", through_the_package),
        ("calls the package", "forward_marginal", dl.forward_marginal),
        ("other", "t = [1]\nexpected: ", lambda *arguments: right(*arguments) + 1),
    ],
)
def test_a_general_fault_is_named_and_raises_nothing(tmp_path, capsys, diagnosis, says, answer):
    verdict = dl.check(write(tmp_path), answer, seed=0)
    assert (bool(verdict), verdict.status, verdict.diagnosis) == (False, "wrong", diagnosis)
    assert says in capsys.readouterr().out


def exit_now():
    raise SystemExit


def test_the_manuals_example_knows_a_mistake_by_its_values(tmp_path):
    path = tmp_path / "half_life.py"
    path.write_bytes(b"\xef\xbb\xbf" + HALF_LIFE.replace("\n", "\r\n").encode())
    assert dl.check(path, lambda beta: -1 / np.log2(1 - beta))
    assert dl.check(path, lambda beta: 1 / (2 * beta)).diagnosis == "summed betas"
    assert dl.check(path, lambda beta: -1 / np.log2(beta)).diagnosis == "beta for alpha"


def test_each_check_has_fresh_inputs_and_leaves_the_global_generator_alone(tmp_path):
    seen, state = [], torch.get_rng_state()
    for _ in range(2):
        dl.check(write(tmp_path), lambda s, x, t: seen.append(x) or torch.randn(3))
    assert not torch.equal(seen[0], seen[2])
    assert torch.equal(state, torch.get_rng_state())


def test_what_may_be_called_can_be_widened_and_narrowed(tmp_path):
    fields = "solution=blend, inputs=inputs, allowed=[dl.forward_marginal], forbidden=[dl.Schedule]"
    path = write(tmp_path, fields=fields)
    assert dl.check(path, through_the_package)
    verdict = dl.check(path, lambda s, x, t: s.at(t, like=x) and right(s, x, t))
    assert "Schedule.at" in verdict.message


def test_what_a_given_denoiser_calls_is_not_held_against_the_answer(tmp_path):
    code = """
def noise(denoiser, x):
    ### BEGIN SOLUTION
    return x
    ### END SOLUTION

def inputs(draw):
    yield dl.as_denoiser(lambda x, t: x, draw.schedule()), draw.normal(2, 1)
"""
    path = write(tmp_path, code=code, fields="solution=noise, inputs=inputs")
    assert dl.check(path, lambda denoiser, x: denoiser(x, 3).eps)


@pytest.mark.parametrize("collect", [gc.collect, lambda: [[] for _ in range(1_000_000)]])
def test_a_generator_that_other_code_abandoned_is_not_held_against_the_answer(tmp_path, collect):
    denoiser = dl.two_bumps().denoiser(dl.linear_schedule())
    cycle = [dl.trajectory(denoiser, torch.zeros(1, 1), steps=3)]
    next(cycle[0])
    cycle.append(cycle)
    held = [cycle]
    del cycle

    def makes_garbage(*arguments):
        held.clear()
        collect()
        return right(*arguments)

    assert dl.check(write(tmp_path), makes_garbage)


def test_a_call_after_a_collection_is_still_noticed(tmp_path):
    verdict = dl.check(write(tmp_path), lambda *given: [gc.collect(), through_the_package(*given)])
    assert verdict.diagnosis == "calls the package"


def test_the_inputs_do_not_depend_on_a_notebooks_default_precision():
    code = "import torch\ndef inputs(draw):\n    yield (torch.nn.Linear(3, 3).double().weight,)"
    [(usual,)] = draw_cases(code, 0)
    torch.set_default_dtype(torch.float64)
    try:
        [(weight,)] = draw_cases(code, 0)
        assert torch.get_default_dtype() == torch.float64
    finally:
        torch.set_default_dtype(torch.float32)
    assert torch.equal(weight, usual)


def off_at_one_entry(result):
    result.eps[-1, -1] += result.eps.numel() > 12
    return result


@pytest.mark.parametrize(
    ("number", "change", "says"),
    [
        ("2.4", lambda result: result[::-1], "in the wrong order"),
        ("2.5", lambda result: (result.mean, result.variance), "as dl.Gaussian(mean, variance)"),
        ("8.4", lambda result: dl.guided(None, None, 2), "Return your prediction itself"),
        ("8.5", off_at_one_entry, "First wrong: entry [5, 5] of tensor 2 is"),
    ],
)
def test_a_slip_in_a_right_answer_is_pointed_out(number, change, says):
    exercise = load_exercise(number)
    solution = define(exercise.solution_code)[exercise.function_name]
    verdict = dl.check(number, lambda *arguments: change(solution(*arguments)), seed=0)
    assert not verdict and says in str(verdict)


def test_a_prediction_is_judged_without_being_given_away(tmp_path, capsys):
    path = write(tmp_path, code=GUESS, fields="solution=guess, tolerance=0.1")
    assert not dl.check(path, lambda: ("a", 40)) and not dl.check(path, ("b", 80))
    printed = capsys.readouterr().out
    assert "40" not in printed and "'b'" not in printed and "times" not in printed
    assert dl.check(path, lambda: (" B", 43))


def test_a_repair_is_not_attempted_while_the_bug_remains(tmp_path):
    fields = 'solution=blend, inputs=inputs, bug=Mistake("sign", "", {"* x": "* -x"})'
    path = write(tmp_path, fields=fields)
    assert "* -x" in load_exercise(path).starter_code
    assert dl.check(path, lambda *arguments: -right(*arguments)).status == "not attempted"


@pytest.mark.parametrize(
    ("code", "fields", "says"),
    [
        (BLEND, "solution=blend", "give inputs"),
        (BLEND, "inputs=inputs", "solution function or a rubric"),
        (BLEND, "rubric='One line'", "list of strings"),
        (BLEND.replace("### END SOLUTION", ""), "solution=blend, inputs=inputs", "one pair"),
        (BLEND + "    blend", "solution=blend, inputs=inputs", "must not use the solution"),
        (BLEND + "    yield 3", "solution=blend, inputs=inputs", "must yield tuples"),
        (BLEND.replace("signal", "sign"), "solution=blend, inputs=inputs", "solution of .* fails"),
        (GUESS, "solution=guess, mistakes=[Mistake('m', '', {'c': 'd'})]", "occurs 0 times"),
        (GUESS, "solution=guess, mistakes=[Mistake('m', '', 'return (')]", "the mistake 'm'"),
        ("", "rubric=['A', 'B']", "written answer"),
        ("def", "", r"own\.py: SyntaxError"),
    ],
)
def test_a_faulty_exercise_is_refused_with_the_reason(tmp_path, code, fields, says):
    with pytest.raises(ValueError, match=says):
        dl.check(write(tmp_path, code=code, fields=fields), right)


@pytest.mark.parametrize(
    ("name", "error", "says"),
    [
        ("1.99", ValueError, "that chapter has 1.1, 1.2"),
        (1.1, TypeError, "with a string"),
        ("missing.py", FileNotFoundError, "no exercise file"),
        ("1.1.py", ValueError, "start with a letter"),
    ],
)
def test_an_unknown_exercise_is_refused(name, error, says):
    with pytest.raises(error, match=says):
        dl.check(name, right)


@pytest.mark.parametrize(
    "value",
    [
        3,
        {"shape": [2], "numbers": [1]},
        {"shape": [1], "numbers": ["a"]},
        {"shape": [1], "numbers": [10**400]},
        {"shape": [10**12, 0], "numbers": []},
        {"shape": [float("inf")], "numbers": []},
    ],
)
def test_a_malformed_attempt_is_refused(value):
    text = json.dumps({"outcomes": [{"value": value, "changed_input": False}], "calls": []})
    for damaged in (text, text[:-1], "[" * 100_000, "[]"):
        with pytest.raises(ValueError):
            Attempt.from_json(damaged)
