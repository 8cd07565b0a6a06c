"""What every cascade generator shares: its interface, the scaling of profiles, and the guard against leaks."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from repro.data.cascadeset import Cascades, Users
from repro.data.graphset import Integers
from repro.pddm.population import Population
from repro.training.settings import BaseSettings
from repro.training.stage import Stage


class CascadeModel(nn.Module, ABC):
    """A subclass gives `Settings`, `learn` and `attach`. Whatever it fits must be a parameter or a buffer."""

    Settings: ClassVar[type[BaseSettings]] = BaseSettings
    PRESETS: ClassVar[dict[str, dict[str, Any]]] = {}  # where a preset differs from the default settings
    mean: Tensor
    std: Tensor

    def __init__(self, features: tuple[str, ...], settings: Any) -> None:
        super().__init__()
        self.features, self.settings = features, settings
        self.population = Population(features)
        self.register_buffer("mean", torch.zeros(len(features)))
        self.register_buffer("std", torch.ones(len(features)))

    @property
    def device(self) -> torch.device:
        return self.mean.device

    def scaled(self, users: Users) -> Tensor:
        """[N, features]: the profiles' logarithms, standardised by the training users."""
        return (torch.as_tensor(users.profiles, device=self.device).float().log1p() - self.mean) / self.std

    def stages(self, train: Cascades, val: Cascades | None) -> Iterator[Stage]:
        logs = np.log1p(train.users.profiles, dtype=float)
        self.mean.copy_(torch.from_numpy(logs.mean(0)))
        self.std.copy_(torch.from_numpy(logs.std(0).clip(min=0.1)))
        self.population.fit(train)
        return self.learn(train, val)

    @torch.inference_mode()
    def generate(self, users: Users, advance: Callable[[int], object] = int) -> Cascades:
        """A tree on the users of each cascade, who keep their rows. `advance` hears how many cascades are finished.

        Real rows are in time order, which gives away the source, so the model gets them shuffled.
        """
        order = users.order_by(torch.rand(len(users.profiles), dtype=torch.float64))
        shuffled = users.reordered(order)
        return Cascades(shuffled, self.attach(shuffled, advance)).reordered(order.argsort())

    @abstractmethod
    def learn(self, train: Cascades, val: Cascades | None) -> Iterator[Stage]:
        """The stages for the training loop. Each is set up once the one before it has been trained."""

    @abstractmethod
    def attach(self, users: Users, advance: Callable[[int], object]) -> Integers:
        """[N], each user's parent as a place within the cascade, or -1 for the source."""
