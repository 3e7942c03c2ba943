"""Second-order step rules: each corrects a deterministic DDIM step with a second prediction."""

from dataclasses import dataclass

from .denoisers import Denoiser
from .gaussian import Gaussian
from .grids import angle_grid, quadratic_grid
from .posterior import ddim_posterior
from .prediction import from_target
from .samplers import State
from .schedules import Schedule

FAINTEST_SNR = 1e-5


@dataclass(frozen=True)
class Heun:
    """Heun's method: try a DDIM step, then repeat it with the mean of the noise at its two ends.

    S steps call the denoiser up to 2 S - 1 times. By default S is 20, on `quadratic_grid`.
    """

    adds_noise = False

    def grid(self, schedule: Schedule, steps: int | None) -> list[int]:
        return quadratic_grid(schedule, min(20, schedule.T) if steps is None else steps)

    def step(self, denoiser: Denoiser, now: State, s: int, previous: State | None) -> Gaussian:
        schedule = denoiser.schedule
        trial = ddim_posterior(schedule, now.x0, now.x, now.t, s)
        # The correction is divided by the signal at t, so from almost none it would explode.
        if s == 0 or schedule.snr[now.t] < FAINTEST_SNR:
            return trial
        step = schedule.step(now.t, s, like=now.x)
        change = denoiser(trial.mean, s).eps - from_target("x0", step.now, now.x, now.x0).eps
        length = step.before.noise - step.now.noise / step.alpha.sqrt()
        return Gaussian(trial.mean + length * change / 2, trial.variance)


@dataclass(frozen=True)
class DPMSolver:
    """DPM-Solver++(2M) of Lu et al. (2022): DDIM, with x0 extrapolated to the middle of the step.

    It reuses the previous prediction, so S steps call the denoiser S times. By default S is 14, on
    `angle_grid`.
    """

    adds_noise = False

    def grid(self, schedule: Schedule, steps: int | None) -> list[int]:
        return angle_grid(schedule, min(14, schedule.T) if steps is None else steps)

    def step(self, denoiser: Denoiser, now: State, s: int, previous: State | None) -> Gaussian:
        x0, log_snr = now.x0, denoiser.schedule.log_snr
        if previous is not None and s > 0:  # The last step is infinitely long in log-SNR.
            ahead, behind = log_snr[s] - log_snr[now.t], log_snr[now.t] - log_snr[previous.t]
            x0 = x0 + float(ahead / behind) / 2 * (x0 - previous.x0)
        return ddim_posterior(denoiser.schedule, x0, now.x, now.t, s)
