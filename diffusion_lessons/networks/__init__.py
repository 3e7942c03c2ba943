"""Neural networks: tensors in, tensors out. They know nothing of diffusion."""

from .embedding import Conditioning, sinusoidal_features
from .mlp import MLP
from .unet import ResidualBlock, SelfAttention, Steer, Templates, UNet, UNetConfig

__all__ = [
    "MLP",
    "Conditioning",
    "ResidualBlock",
    "SelfAttention",
    "Steer",
    "Templates",
    "UNet",
    "UNetConfig",
    "sinusoidal_features",
]
