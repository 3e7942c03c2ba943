"""Train one peer from its own package and print its score. race.py runs this in a new process.

Usage: python benchmarks/peers.py PEER DATA DEADLINE SEED PRECISION DEVICE SCORE
DEADLINE is a Unix time, so that the peer's clock, like ours, counts its start-up.
"""

import json
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from functools import partial

import torch
from diffusers import DDPMScheduler, UNet2DModel
from diffusers.training_utils import EMAModel
from scoring import STEPS, DenoiserFor, Score, drawing, held_out_loss, sample_quality
from torch import Tensor, nn

import diffusion_lessons as dl
from diffusion_lessons.pipeline.devices import choose_precision, keep_freed_memory

Forward = Callable[[Tensor, Tensor, Tensor], Tensor]
TUNED = {"widths": (16, 32, 64), "rate": 2e-3, "batch": 32, "cool_down": 0.7}


@dataclass(frozen=True)
class Task:
    """What a peer trains on, until when, and how it is scored."""

    data: dl.Images
    test: dl.Images
    deadline: float
    device: torch.device
    precision: torch.dtype
    by_loss: bool

    def batches(self, size: int) -> Iterator[tuple[Tensor, Tensor, float]]:
        """Images, labels and the share of the time that is left. They cost a peer no loader."""
        images, labels = self.data.images.to(self.device), self.data.labels.to(self.device)
        whole = self.deadline - time.time()
        while (left := self.deadline - time.time()) > 0:
            rows = torch.randint(len(images), (size,), device=self.device)
            x0 = dl.from_pixels(images[rows]).clone(memory_format=torch.contiguous_format)
            yield x0, labels[rows], left / whole

    def autocast(self) -> torch.autocast:
        mixed = self.precision != torch.float32
        return torch.autocast(self.device.type, self.precision if mixed else None, enabled=mixed)

    def denoisers(self, forward: Forward, predicts: str) -> DenoiserFor:
        def call(labels: Tensor, x: Tensor, t: Tensor) -> Tensor:
            with self.autocast():
                return forward(*(each.to(self.device) for each in (x, t - 1, labels))).cpu()

        return lambda labels: dl.as_denoiser(partial(call, labels), dl.cosine_schedule(), predicts)


def tuned_diffusers(task: Task) -> Score:
    """The fastest settings found for `UNet2DModel`. It gets the better of two samplers."""
    keep_freed_memory()
    channels, levels = task.data.images.shape[1], len(TUNED["widths"])
    network = UNet2DModel(
        in_channels=channels,
        out_channels=channels,
        block_out_channels=TUNED["widths"],
        layers_per_block=1,
        down_block_types=("DownBlock2D",) * levels,
        up_block_types=("UpBlock2D",) * levels,
        norm_num_groups=8,
        attention_head_dim=32,
        num_class_embeds=max(1, len(task.data.class_names)),
    ).to(task.device)
    scheduler = DDPMScheduler(beta_schedule="squaredcos_cap_v2", prediction_type="v_prediction")
    adam = torch.optim.AdamW(network.parameters(), fused=True)
    scaler = torch.GradScaler(task.device.type, enabled=task.precision == torch.float16)
    average = EMAModel(network.parameters(), use_ema_warmup=True, foreach=True)
    for x0, labels, left in task.batches(TUNED["batch"]):
        t, eps = torch.randint(1000, (len(x0),), device=task.device), torch.randn_like(x0)
        with task.autocast():
            v = network(scheduler.add_noise(x0, eps, t), t, labels).sample.float()
        adam.param_groups[0]["lr"] = TUNED["rate"] * min(1, left / TUNED["cool_down"])
        adam.zero_grad()
        scaler.scale(nn.functional.mse_loss(v, scheduler.get_velocity(x0, eps, t))).backward()
        scaler.step(adam)
        scaler.update()
        average.step(network.parameters())
    average.copy_to(network.parameters())
    denoisers = task.denoisers(lambda *inputs: network(*inputs).sample, "v")
    if task.by_loss:
        return held_out_loss(denoisers, task.test)
    ways = [drawing(denoisers, each, task.test) for each in (dl.DDPM(), dl.DPMSolver())]
    return sample_quality(task.test, *ways)


def course(task: Task) -> Score:
    """The settings of the Hugging Face diffusion course's class-conditioned notebook."""
    classes = nn.Embedding(10, 4).to(task.device)
    network = UNet2DModel(
        in_channels=5,
        out_channels=1,
        block_out_channels=(32, 64, 64),
        layers_per_block=2,
        down_block_types=("DownBlock2D", "AttnDownBlock2D", "AttnDownBlock2D"),
        up_block_types=("AttnUpBlock2D", "AttnUpBlock2D", "UpBlock2D"),
    ).to(task.device)

    def forward(x: Tensor, t: Tensor, labels: Tensor) -> Tensor:
        planes = classes(labels)[:, :, None, None].expand(-1, -1, *x.shape[2:])
        return network(torch.cat([x, planes], dim=1), t).sample

    scheduler = DDPMScheduler(beta_schedule="squaredcos_cap_v2")
    adam = torch.optim.Adam([*network.parameters(), *classes.parameters()], 1e-3)
    for x0, labels, _ in task.batches(128):
        t, eps = torch.randint(1000, (len(x0),), device=task.device), torch.randn_like(x0)
        adam.zero_grad()
        nn.functional.mse_loss(forward(scheduler.add_noise(x0, eps, t), t, labels), eps).backward()
        adam.step()
    return sample_quality(task.test, drawing(task.denoisers(forward, "eps"), dl.DDPM(), task.test))


def smalldiffusion(task: Task) -> Score:
    """Its Fashion-MNIST example, with classes, a batch that suits a CPU, and its own sampler."""
    import smalldiffusion as peer
    from accelerate import Accelerator
    from torch_ema import ExponentialMovingAverage

    accelerator = Accelerator(cpu=task.device.type == "cpu")
    schedule = peer.ScheduleLogLinear(sigma_min=0.01, sigma_max=20, N=800)
    shape = {"ch": 64, "ch_mult": (1, 1, 2), "attn_resolutions": (14,)}
    model = peer.Scaled(peer.Unet)(28, 1, 1, cond_embed=peer.CondEmbedderLabel(256, 10), **shape)
    average = ExponentialMovingAverage(model.to(task.device).parameters(), decay=0.999)
    batches = ((x0, labels) for x0, labels, _ in task.batches(32))
    for _ in peer.training_loop(batches, model, schedule, accelerator, 1, 7e-4, conditional=True):
        average.update()
    average.copy_to()

    def draw(labels: Tensor, first: int) -> Tensor:
        options = {"gam": 1.6, "batchsize": len(labels), "cond": labels, "accelerator": accelerator}
        with task.autocast():
            return list(peer.samples(model, schedule.sample_sigmas(STEPS), **options))[-1]

    return sample_quality(task.test, draw)


PEERS = {"tuned": tuned_diffusers, "course": course, "smalldiffusion": smalldiffusion}

if __name__ == "__main__":
    name, source, deadline, seed, precision, device, score = sys.argv[1:]
    torch.manual_seed(int(seed))
    data, test = dl.load_images(source), dl.load_images(source, split="test")
    where = torch.device(device)
    task = Task(
        data, test, float(deadline), where, choose_precision(precision, where), score == "loss"
    )
    print(json.dumps(asdict(PEERS[name](task))))
