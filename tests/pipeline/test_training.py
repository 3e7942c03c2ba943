from dataclasses import replace
from functools import partial

import pytest
import torch
from pytest import approx
from torch.nn.utils import parameters_to_vector

import diffusion_lessons as dl
from diffusion_lessons.pipeline import optimiser
from tests.helpers import class_agreement, weights


def test_a_short_run_draws_the_classes_asked_for(quick_train, clothes):
    run = quick_train(clothes, steps=400, recipe=dl.Recipe(), device=None)
    assert run.losses[-20:].mean() < run.losses[:5].mean() / 2
    assert class_agreement(dl.generate(run.model, 100, steps=10), clothes) > 0.5  # Chance is 0.1.


def test_a_run_depends_only_on_its_seed(quick_train):
    first, again, other = (weights(quick_train(seed=seed).model) for seed in (1, 1, 2))
    assert torch.equal(first, again) and not torch.equal(first, other)


def test_the_saved_weights_are_the_average_and_saving_leaves_the_live_ones(quick_train, tmp_path):
    saving, plain = quick_train(out=tmp_path, steps=40), quick_train(steps=40)
    assert torch.equal(weights(dl.load_model(tmp_path, "cpu")), weights(saving.model))
    assert torch.equal(weights(saving.live), weights(plain.live))
    assert not torch.equal(weights(saving.live), weights(saving.model))


@pytest.mark.parametrize("span", [0, 0.03, 0.25])
def test_the_average_lags_by_the_stated_share_of_the_run(span):
    average, live = torch.nn.Linear(1, 1), torch.nn.Linear(1, 1)
    for step in range(1, 1001):
        torch.nn.init.constant_(live.weight, step)
        optimiser.update_average(average, live, step, span)
    assert parameters_to_vector(average.parameters())[0].item() == approx(1000 * (1 - span), abs=1)


@pytest.mark.parametrize("muon_rate", [0.02, None])
def test_every_weight_is_trained(clothes, tiny_recipe, muon_rate):
    recipe = replace(tiny_recipe, muon_rate=muon_rate, weight_decay=0)
    trainer = dl.Trainer(clothes[:40], recipe, device="cpu")
    before = {name: each.clone() for name, each in trainer.live.network.named_parameters()}
    for _ in range(4):
        trainer.step(0.0)
    after = dict(trainer.live.network.named_parameters())
    assert [name for name in before if torch.equal(before[name], after[name])] == []


def test_the_network_sees_the_null_label_at_the_stated_rate(clothes, tiny_recipe):
    trainer, seen = dl.Trainer(clothes, replace(tiny_recipe, batch_size=500)), []
    trainer.live.network.register_forward_pre_hook(lambda _, inputs: seen.append(inputs[2]))
    for _ in range(2):
        trainer.step(0.0)
    assert (torch.cat(seen) == 10).float().mean().item() == approx(0.1, abs=0.03)


@pytest.mark.parametrize(("cool_down", "expected"), [(0, [1, 1, 1]), (0.5, [1, 1, 0.2])])
def test_the_rate_falls_only_during_the_cool_down(cool_down, expected):
    factors = [optimiser.rate_factor(99, progress, cool_down) for progress in (0, 0.5, 0.9)]
    assert factors == approx(expected)


def test_the_plain_preset_learns(quick_train):
    run = quick_train(steps=30, recipe="plain", batch_size=8)
    assert run.model.predicts == "eps" and run.losses[-5:].mean() < run.losses[:5].mean()


def test_very_many_classes_get_no_templates():
    assert [dl.Recipe().architecture(1, 28, n).templates for n in (0, 128, 129)] == [1, 1, 0]


def test_a_compiled_run_is_one_graph_and_matches_an_ordinary_one(quick_train, monkeypatch):
    """The backend traces forward and backward as usual, but needs no C++ compiler."""
    graphs = []

    def backend(graph, inputs):
        graphs.append(graph)
        return torch._dynamo.lookup_backend("aot_eager")(graph, inputs)

    monkeypatch.setattr(torch, "compile", partial(torch.compile, backend=backend, fullgraph=True))
    compiled, ordinary = (quick_train(compile=on, precision="float32") for on in (True, False))
    assert len(graphs) == 1
    torch.testing.assert_close(compiled.losses, ordinary.losses)


def test_a_budget_in_seconds_ends_the_run(quick_train):
    run = quick_train(steps=None, seconds=0.3)
    assert run.seconds >= 0.3 and len(run.losses) >= 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"steps": 0}, "steps must be"),
        ({"steps": None, "seconds": -1}, "seconds must be"),
        ({"seconds": 5}, "not both"),
        ({"recipe": "huge"}, "preset must be one of"),
        ({"accumulate": 3}, "batch_size 8 must be a multiple of accumulate"),
        ({"precision": "int8"}, "precision must be one of"),
        ({"resume": True}, "resume needs out"),
        ({"device": "abacus"}, "device 'abacus' is not available"),
    ],
)
def test_bad_settings_are_named(quick_train, options, message):
    with pytest.raises(ValueError, match=message):
        quick_train(**options)


@pytest.mark.parametrize(
    ("shape", "widths"),
    [((1, 16, 16), (8, 32)), ((3, 50, 50), (8, 32, 64)), ((3, 128, 128), (8, 32, 64, 96))],
)
def test_the_architecture_suits_the_size(quick_train, shape, widths):
    data = dl.Images(torch.randint(256, (4, *shape)).byte(), torch.zeros(4).long(), ())
    model = quick_train(data, steps=1, batch_size=2).model
    assert model.network.config.widths == widths
    assert dl.generate(model, 1, steps=1).images.shape == (1, *shape)


def test_the_paper_preset_has_about_the_papers_36_million_weights():
    with torch.device("meta"):
        network = dl.UNet(dl.PRESETS["paper"].architecture(channels=3, side=32, classes=10))
    assert sum(each.numel() for each in network.parameters()) == approx(35.7e6, rel=0.1)
