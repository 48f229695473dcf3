"""Particle-in-cell plasma, from a deck. All values are in the deck's units."""

import os
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from trine import _check, _decks
from trine._decks import Backend, Doubles
from trine.lib import _core


@dataclass(frozen=True, eq=False, slots=True)
class PlasmaField:
    """One component of a field in the box, without the absorbing layers (PML)."""

    values: Doubles
    """(nx,), (ny, nx) or (nz, ny, nx)."""
    coordinates: tuple[Doubles, ...]
    """Where the points are along each axis, x first."""


@dataclass(frozen=True, eq=False, slots=True)
class PlasmaParticles:
    """A species' macroparticles. They are in no particular order, unless the deck is deterministic: then by id."""

    position: Doubles
    """(n, axes of the grid)."""
    u: Doubles
    """(n, 3): gamma v / c, half a step before the positions."""
    weight: Doubles
    """(n,): the physical particles that each stands for."""
    id: NDArray[np.uint64]
    """(n,): within the species."""


@dataclass(frozen=True, eq=False, slots=True)
class PlasmaHistory:
    """Each array has a value for each step. In 1D and 2D, energies are for a unit length along each missing axis."""

    step: NDArray[np.int64]
    time: Doubles
    electric_energy: Doubles
    magnetic_energy: Doubles
    kinetic_energy: dict[str, Doubles]
    """By species."""
    modes: dict[str, NDArray[np.complex128]]
    """By names such as "Ex_1". A field A cos(k.x + p) gives A exp(ip)."""
    diagnostics: dict[str, Doubles] = field(default_factory=dict)
    """The deck's probes, tracks and balance, by names such as "energy_in"."""


class Plasma:
    """Made from a deck's file, or from its text. Each setting, such as {"constants.k": 0.4}, replaces the deck's."""

    __slots__ = ("_core", "_diagnostics", "_dt", "_modes", "_species", "_total_steps")

    def __init__(
        self,
        file: str | os.PathLike[str] | None = None,
        settings: Mapping[str, object] | None = None,
        *,
        text: str | None = None,
        backend: Backend = "auto",
        device: int | None = None,
        threads: int = 0,
    ) -> None:
        choice = {"backend": backend, "device": device, "threads": threads}
        self._core = _core.Plasma(*_decks.source("Plasma", file, text, settings), choice)
        self._dt, self._total_steps, self._species, self._modes, self._diagnostics = self._core.deck()
        for warning in self.warnings:
            warnings.warn(warning, RuntimeWarning, stacklevel=2)

    @property
    def backend(self) -> str:
        return self._core.device()[0]

    @property
    def warnings(self) -> list[str]:
        """What may spoil the result, such as cells that are wider than the Debye length."""
        return self._core.warnings()

    @property
    def species(self) -> list[str]:
        return list(self._species)

    @property
    def dt(self) -> float:
        return self._dt

    @property
    def total_steps(self) -> int:
        """How long the deck asks to run."""
        return self._total_steps

    @property
    def steps(self) -> int:
        """The steps taken so far."""
        return self._core.steps()

    @property
    def time(self) -> float:
        return self.steps * self._dt

    def step(self, count: int = 1) -> None:
        """Takes the steps, and waits for them. Ctrl-C stops after a whole step, and stepping can continue."""
        _decks.step_in_batches(self._core.step, count)

    def field(self, name: str) -> PlasmaField:
        """Ex to Ez, Bx to Bz, jx to jz, or rho. The current is half a step old. External fields are left out.

        Also phi, if the deck is electrostatic; a species' NAME_density, NAME_jx to NAME_jz or NAME_temperature; or the
        name of one of the deck's histograms.
        """
        _check.instance("name", name, str)
        values, first, spacing = self._core.field(name)
        axes = zip(first, spacing, reversed(values.shape), strict=True)
        return PlasmaField(values, tuple(x + dx * np.arange(points, dtype=np.float64) for x, dx, points in axes))

    def particles(self, species: str) -> PlasmaParticles:
        _check.instance("species", species, str)
        position, u, weight, ids = self._core.particles(species)
        return PlasmaParticles(np.stack(position, axis=1), np.stack(u, axis=1), weight, ids)

    def history(self, first: int = 0) -> PlasmaHistory:
        """From step `first` to the present one. It costs a pass over the particles, so ask for many steps at once."""
        steps, energies, parts = self._core.history(_check.integer("first", first, 0, self.steps))
        electric, magnetic, *rest = energies.reshape(len(steps), -1).T
        modes = parts.view(np.complex128).reshape(len(steps), len(self._modes)).T
        return PlasmaHistory(
            steps,
            steps.astype(np.float64) * self._dt,
            electric,
            magnetic,
            dict(zip(self._species, rest[: len(self._species)], strict=True)),
            dict(zip(self._modes, modes, strict=True)),
            dict(zip(self._diagnostics, rest[len(self._species) :], strict=True)),
        )
