"""Trains Gaussian splats from photographs."""

import os
from dataclasses import dataclass

from trine import _check, _decks
from trine._check import Floats
from trine._decks import Backend
from trine._splats import Splats, warn_of
from trine.lib import _core


@dataclass(frozen=True, eq=False, slots=True)
class TrainingHistory:
    """Each array has a value for each step, from that step's photos."""

    loss: Floats
    psnr: Floats
    """In dB."""


@dataclass(frozen=True, slots=True)
class PhotoScore:
    name: str
    psnr: float
    ssim: float


class Trainer:
    """From a data set: a folder with photos, and a COLMAP model or a transforms.json."""

    __slots__ = ("_core",)

    def __init__(
        self,
        dataset: str | os.PathLike[str],
        *,
        steps: int | None = None,
        splats: int | None = None,
        scale: float | None = None,
        hold_out: int = 0,
        batch: int | None = None,
        exposure: bool = True,
        seed: int = 0,
        backend: Backend = "auto",
        device: int | None = None,
        threads: int = 0,
    ) -> None:
        """The keywords are the options of `trine train`. A listed photo that is missing gives a RuntimeWarning."""
        options = {"steps": steps, "splats": splats, "hold_out": hold_out, "batch": batch}
        self._core = _core.Trainer(
            os.fspath(dataset),
            None if scale is None else _check.real("scale", scale),
            {**options, "exposure": exposure, "seed": seed},
            {"backend": backend, "device": device, "threads": threads},
        )
        warn_of(self._core.notes(), dataset)

    @property
    def backend(self) -> str:
        return self._core.device()[0]

    @property
    def steps(self) -> int:
        """The steps taken so far."""
        return self._core.steps()

    @property
    def total_steps(self) -> int:
        return self._core.total_steps()

    def step(self, count: int = 1) -> None:
        """Takes the steps, or as many as are left. Ctrl-C stops after a whole step, and training can continue."""
        left = self.total_steps - self.steps
        _decks.step_in_batches(self._core.step, min(_check.integer("count", count, 0, 2**63 - 1), left))

    def train(self) -> Splats:
        """Takes all the steps that are left."""
        self.step(self.total_steps)
        return self.splats()

    def splats(self) -> Splats:
        """A copy, in the data set's frame."""
        return Splats(*self._core.splats())

    def history(self) -> TrainingHistory:
        return TrainingHistory(*self._core.history().T)

    def evaluate(self) -> list[PhotoScore]:
        """Compares each held-out photo with its rendering over black, with no correction of exposure."""
        return [PhotoScore(*score) for score in self._core.evaluate()]
