import torch
from torch import nn

import diffusion_lessons as dl
from diffusion_lessons.exercises import Exercise, Mistake


def slope_and_loss_without_time() -> tuple[float, float]:
    """Your prediction: the slope of the best function of x_t alone, and its simple loss."""
    ### BEGIN SOLUTION
    slope = float(dl.linear_schedule().noise[1:].mean())
    return slope, 1 - slope**2
    ### END SOLUTION


def train_without_time(steps: int = 500) -> tuple[float, float]:
    """Train a network that is never told t. Return its slope from -1 to 1, and its loss."""
    network = nn.Sequential(nn.Linear(1, 32), nn.SiLU(), nn.Linear(32, 1))
    denoiser = dl.as_denoiser(lambda x, t: network(x), dl.linear_schedule())
    optimiser = torch.optim.Adam(network.parameters())
    for step in range(steps):
        optimiser.param_groups[0]["lr"] = 0.02 * (1 - step / steps)
        optimiser.zero_grad()
        dl.simple_loss(denoiser, torch.randn(1024, 1)).backward()
        optimiser.step()
    with torch.no_grad():
        left, right = network(torch.tensor([[-1.0], [1.0]]))
        loss = dl.simple_loss(denoiser, torch.randn(200_000, 1))
    return float(right - left) / 2, float(loss)


exercise = Exercise(
    title="Hiding the time",
    kind="Predict then run",
    minutes=15,
    statement=r"""
    On $\mathcal{N}(0, 1)$ data and the linear schedule, a network that is told the time can reach a
    simple loss of 0.276, with $\epsilon^* = \sqrt{1 - \bar\alpha_t}\,x_t$. Now hide the time: $t$
    is still uniform on $1, \dots, T$, but the network sees only $x_t$.

    The best it can do is again a straight line through the origin. Work out the slope of that line
    and its simple loss, and return the pair from `slope_and_loss_without_time`, to within 1%. You
    may compute them from the tables of `dl.linear_schedule()`. Only then call
    `train_without_time()`, which takes a few seconds, and compare.
    """,
    hint=r"""
    For these data, what is the distribution of $x_t$ at each time? So how much does $x_t$ tell the
    network about $t$?
    """,
    explanation=r"""
    For these data $x_t$ is $\mathcal{N}(0, 1)$ at every time, so it says nothing about $t$. The
    best prediction is still the mean of the noise given what is seen, and we find it by averaging
    the known answer over the unknown time:

    $$
    \mathbb{E}[\epsilon \mid x_t] = k\,x_t, \qquad
    k = \frac{1}{T} \sum_{t=1}^{T} \sqrt{1 - \bar\alpha_t} = 0.806.
    $$

    At time $t$ its loss is $1 - 2 k \sqrt{1 - \bar\alpha_t} + k^2$, which averages to
    $1 - k^2 = 0.351$. Training gives nearly the same two numbers.

    Hiding the time costs 0.075. This is the excess of Theorem 4.2, and here it is the variance over
    $t$ of the right slope. These data are an extreme case. The noise level of an image can be
    judged from the roughness of its many pixels, so there $\mathbf{x}_t$ says a good deal about
    $t$.
    """,
    solution=slope_and_loss_without_time,
    given=[train_without_time],
    tolerance=0.01,
    mistakes=[
        Mistake(
            "root of the average",
            "This averages 1 - alpha_bar over time and then takes the root, so hiding the time "
            "seems to cost nothing. Which quantity does the best prediction average?",
            {".noise[1:].mean()": ".one_minus_alpha_bar[1:].mean().sqrt()"},
        ),
        Mistake(
            "variance for deviation",
            "This slope is the average of 1 - alpha_bar. The slope at a known time has a root.",
            {".noise[1:]": ".one_minus_alpha_bar[1:]"},
        ),
        Mistake(
            "floor for loss",
            "The slope is right, but the loss is that of a network that knows t. One line cannot "
            "be the best at every time: work out its own squared error.",
            {"1 - slope**2": "0.276"},
        ),
        Mistake(
            "noise taken as unpredictable",
            "Without t the network does not know how much of x_t is noise. But x_t and the noise "
            "are positively correlated at every time, so it can still beat a guess of zero.",
            "return 0.0, 1.0",
        ),
    ],
)
