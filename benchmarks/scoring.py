"""The one examination that every model in a race sits."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor

import diffusion_lessons as dl
from diffusion_lessons.theory.samplers import Sampler

COUNT, STEPS, AT_ONCE = 2000, 20, 100
DenoiserFor = Callable[[Tensor], dl.Denoiser]
"""Maps a batch's labels to the denoiser for that batch."""
Draw = Callable[[Tensor, int], Tensor]
"""Maps labels, and the number of the first, to images in [-1, 1]."""


@dataclass(frozen=True)
class Score:
    """A Frechet distance with its class agreement, or a held-out loss. Lower is better."""

    value: float
    agreement: float | None = None


def held_out_loss(denoiser_for: DenoiserFor, test: dl.Images) -> Score:
    """The error in v on the cosine schedule, with the same times and noise for every model."""
    x0 = dl.from_pixels(test.images)
    t, eps = dl.stratified_times(dl.cosine_schedule(), len(x0), 0), dl.noise_like(x0, 0)
    with torch.no_grad():
        losses = [
            dl.denoising_loss(denoiser_for(test.labels[rows]), x0[rows], t[rows], eps[rows], "v")
            for rows in torch.arange(len(x0)).split(AT_ONCE)
        ]
    return Score(torch.cat(losses).mean().item())


def sample_quality(test: dl.Images, *ways: Draw) -> Score:
    """The best score among several ways of drawing unguided samples of every class in turn."""
    judge, labels = dl.choose_judge(test), torch.arange(COUNT) % len(test.class_names)
    reference, scores = judge.features(test.images), []
    for draw in ways:
        parts = [draw(labels[i : i + AT_ONCE], i).cpu() for i in range(0, COUNT, AT_ONCE)]
        features = judge.features(dl.to_pixels(torch.cat(parts)))
        distance = dl.frechet_distance(features, reference)
        scores.append(Score(distance, judge.agreement(features, labels)))
    return min(scores, key=lambda score: score.value)


def drawing(denoiser_for: DenoiserFor, sampler: Sampler, test: dl.Images) -> Draw:
    """Sampling as `dl.generate` does it, for a network of any package."""

    def draw(labels: Tensor, first: int) -> Tensor:
        x_T = dl.initial_noise(len(labels), *test.images.shape[1:], first=first)
        return dl.sample(dl.clipped(denoiser_for(labels)), x_T, sampler, STEPS, first=first)

    return draw


def score_ours(model: dl.Model, test: dl.Images, by_loss: bool = False) -> Score:
    """Our models get only the default sampler."""
    if by_loss:
        return held_out_loss(model.denoiser, test)
    images = dl.from_pixels(dl.generate(model, COUNT, steps=STEPS).images)
    return sample_quality(test, lambda labels, first: images[first : first + len(labels)])
