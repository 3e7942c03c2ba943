import pytest
import torch

import diffusion_lessons as dl
from diffusion_lessons.pipeline.batches import Batches
from diffusion_lessons.pipeline.datasets.splits import split_rows
from diffusion_lessons.pipeline.team import Team

CPU = torch.device("cpu")


@pytest.mark.parametrize("batch_size", [3, 64])
def test_every_image_comes_once_before_any_comes_again(clothes, batch_size):
    batches = Batches(clothes, torch.arange(5, 15), dl.Recipe(batch_size=batch_size), 0, Team(CPU))
    rows = torch.cat([batches.rows_at(step) for step in range(10)]).reshape(-1, 10)
    assert (rows.sort().values == torch.arange(5, 15)).all()
    assert not torch.equal(rows[0], rows[1])


def test_ranks_get_different_images_and_different_noise(clothes):
    first, second = (
        next(
            Batches(clothes, torch.arange(99), dl.Recipe(batch_size=64), 0, Team(CPU, rank, 2)).at(
                0
            )
        )
        for rank in (0, 1)
    )
    assert len(torch.cat([first.x0, second.x0]).unique(dim=0)) == 64
    assert not torch.equal(*(dl.noise_like(each.x0, each.generator) for each in (first, second)))


def test_mirroring_flips_about_half_left_to_right(clothes):
    recipe, x = dl.Recipe(mirror=True, batch_size=400), dl.from_pixels(clothes.images[9])
    (batch,) = Batches(clothes, torch.tensor([9]), recipe, 0, Team(CPU)).at(0)
    same, flipped = ((batch.x0 == each).flatten(1).all(dim=1).sum() for each in (x, x.flip(2)))
    assert same + flipped == 400 and 160 < flipped < 240


def test_held_out_rows_are_apart_and_never_empty_a_class(clothes):
    labels = torch.arange(100).clamp(max=90)
    kept, held_out = split_rows(dl.Images(clothes.images[:100], labels, ("name",) * 91))
    assert len(held_out) == 5 and sorted([*kept.tolist(), *held_out.tolist()]) == list(range(100))
    assert len(labels[kept].unique()) == 91
