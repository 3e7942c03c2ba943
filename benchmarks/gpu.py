"""Every GPU test, then the speed of training against a plain diffusers loop on the same network.

Usage: python benchmarks/gpu.py [DEVICE [PRESETS]]. For time to quality, run race.py --device cuda.
"""

import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import torch
from diffusers import DDPMScheduler
from diffusers.training_utils import EMAModel
from torch.utils.data import DataLoader, RandomSampler, TensorDataset

import diffusion_lessons as dl
from diffusion_lessons.pipeline.devices import choose_precision

SECONDS_EACH, TEST_SECONDS = 5, 200
WARM_UP_CALLS = 4
"""Compiling and recording a CUDA graph take the first few."""


def calls_per_second(work: Callable[[], torch.Tensor]) -> float:
    """Reading the last result waits until the device has finished."""
    for _ in range(WARM_UP_CALLS):
        work().cpu()
    start, calls = time.perf_counter(), 0
    while time.perf_counter() - start < SECONDS_EACH:
        result, calls = work(), calls + 1
    result.cpu()
    return calls / (time.perf_counter() - start)


def plain_step(
    recipe: dl.Recipe, data: dl.Images, device: torch.device
) -> Callable[[], torch.Tensor]:
    """A step as diffusers' examples take it: a loader, mixed precision, AdamW, clipping and EMA."""
    model = dl.Trainer(data, recipe, device=device).live
    network = model.network.to(memory_format=torch.contiguous_format)
    times, precision = model.network_times().to(device), choose_precision("auto", device)
    scheduler = DDPMScheduler(beta_schedule="squaredcos_cap_v2", prediction_type="v_prediction")
    adam, average = torch.optim.AdamW(network.parameters(), 1e-4), EMAModel(network.parameters())
    scaler = torch.GradScaler(device.type, enabled=precision == torch.float16)
    pairs = TensorDataset(dl.from_pixels(data.images), data.labels)
    endless = RandomSampler(pairs, replacement=True, num_samples=10**9)
    batches = iter(DataLoader(pairs, recipe.batch_size, sampler=endless))

    def step() -> torch.Tensor:
        x0, labels = (each.to(device) for each in next(batches))
        t, eps = torch.randint(1000, (len(x0),), device=device), torch.randn_like(x0)
        with torch.autocast(device.type, precision, enabled=precision != torch.float32):
            v = network(scheduler.add_noise(x0, eps, t), times[t + 1], labels)
        loss = torch.nn.functional.mse_loss(v.float(), scheduler.get_velocity(x0, eps, t))
        adam.zero_grad()
        scaler.scale(loss).backward()
        scaler.unscale_(adam)
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        scaler.step(adam)
        scaler.update()
        average.step(network.parameters())
        return loss.detach()

    return step


def row(preset: str, data: dl.Images, device: torch.device) -> str:
    recipe = dl.PRESETS[preset]
    plain = calls_per_second(plain_step(recipe, data, device))
    cells = [preset, f"{recipe.batch_size * plain:,.0f}"]
    for compiled in (False, True):
        torch.compiler.reset()
        trainer = dl.Trainer(data, replace(recipe, compile=compiled), device=device)
        cells.append(f"{calls_per_second(partial(trainer.step, 0.0)) / plain:.1f}")
    sampled = 64 * calls_per_second(lambda: dl.generate(trainer.average, 64, steps=10).images)
    return f"| {' | '.join(cells)} | {sampled:,.0f} |"


def main(name: str | None = None, *presets: str) -> None:
    device = dl.choose_device(name)
    if device.type == "cpu" and name is None:
        sys.exit("There is no GPU here. To time the CPU: python benchmarks/gpu.py cpu small medium")
    tests = [sys.executable, "-m", "pytest", "-q", "-m", "gpu", "--ignore", "tests/site"]
    status = subprocess.run(tests, cwd=Path(__file__).parents[1], timeout=TEST_SECONDS).returncode
    grey = dl.load_images(size=32)
    data = dl.Images(grey.images.repeat(1, 3, 1, 1), grey.labels, grey.class_names)
    print(
        torch.cuda.get_device_name(device) if device.type == "cuda" else device, torch.__version__
    )
    print("| Preset | Plain loop, images/s | Ours, times that | Compiled | Samples/s, 10 steps |")
    print("|---|--:|--:|--:|--:|")
    for preset in presets or ("small", "medium", "large", "paper"):
        print(row(preset, data, device), flush=True)
    sys.exit(status)


if __name__ == "__main__":
    main(*sys.argv[1:])
