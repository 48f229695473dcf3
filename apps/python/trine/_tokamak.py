"""Linear gyrokinetics and guiding-centre orbits in a tokamak. Lengths are in R0, speeds in v_th, times in R0/v_th."""

import os
import tempfile
import warnings
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from trine import _check, _decks
from trine._decks import Backend, Doubles
from trine._settings import lines
from trine.lib import _core


@dataclass(frozen=True, eq=False, slots=True)
class TriangleMesh:
    nodes: Doubles
    """(n, 2): R and Z."""
    triangles: NDArray[np.int32]
    """(n, 3 or 6): the corners anticlockwise; then the middles of edges 01, 12 and 20."""


@dataclass(frozen=True, eq=False, slots=True)
class PoloidalHarmonics:
    """Phi is the sum over m of values exp(-i m theta*), where theta* is the straight-field-line angle."""

    m: NDArray[np.int32]
    radius: Doubles
    """r / a."""
    q: Doubles
    """At each radius."""
    values: NDArray[np.complex128]
    """(m, radius)."""


@dataclass(frozen=True, eq=False, slots=True)
class GyrokineticHistory:
    """Each array has a value for each step, from 0."""

    step: NDArray[np.int64]
    time: Doubles
    log_energy: Doubles
    """The natural logarithm of the field's energy."""
    phase: Doubles
    """The integral of the frequency."""
    zonal_flow: Doubles
    """For n = 0: the zonal flow mid-way across the mesh, over its initial value."""


@dataclass(frozen=True, slots=True)
class GyrokineticFit:
    """From the last 40% of the steps so far, with standard errors. With too few steps, the figures are NaN."""

    growth_rate: float
    """Of the amplitude."""
    growth_rate_error: float
    frequency: float
    """Negative in the ions' diamagnetic direction. For n = 0 it is the geodesic acoustic mode's."""
    frequency_error: float
    residual_flow: float | None
    """Only for n = 0."""
    warning: str
    """Empty if the growth is exponential, or the zonal flow has had enough periods."""


@dataclass(frozen=True, eq=False, slots=True)
class OrbitPoints:
    """Each array has a value for each point."""

    time: Doubles
    R: Doubles
    Z: Doubles
    phi: Doubles
    """Not wrapped: it counts whole turns."""
    parallel_speed: Doubles
    energy: Doubles
    toroidal_momentum: Doubles


@dataclass(frozen=True, eq=False, slots=True)
class Orbit:
    path: OrbitPoints
    """The start, every `output.every` steps, and the end."""
    punctures: OrbitPoints
    """The crossings of the plane phi = 0: the Poincare section."""
    lost: bool
    """Whether the ion hit the wall, where its path then ends."""


def _warn(messages: list[str]) -> None:
    for message in messages:
        warnings.warn(message, RuntimeWarning, stacklevel=3)


class TokamakDeck:
    """Made from a file or from text. Each setting, such as {"markers.count": 65536}, replaces the deck's."""

    __slots__ = ("_core", "_equilibrium", "_settings")

    def __init__(
        self,
        file: str | os.PathLike[str] | None = None,
        settings: Mapping[str, object] | None = None,
        *,
        text: str | None = None,
    ) -> None:
        path, text, self._settings = _decks.source("TokamakDeck", file, text, settings)
        self._core = _core.TokamakDeck(path, text, self._settings)
        equilibrium = self._core.equilibrium_file()
        self._equilibrium = None if equilibrium is None else equilibrium.read_bytes()
        _warn(self.warnings)

    def __getstate__(self) -> tuple[str, list[str], bytes | None]:
        """A pickle holds the contents of the deck's files, so it does not depend on them."""
        return self._core.text().decode(), self._settings, self._equilibrium

    def __setstate__(self, state: tuple[str, list[str], bytes | None]) -> None:
        text, self._settings, self._equilibrium = state
        if self._equilibrium is None:
            self._core = _core.TokamakDeck(None, text, self._settings)
            return
        with tempfile.NamedTemporaryFile(suffix=".geqdsk") as copy:
            copy.write(self._equilibrium)
            copy.flush()
            self._core = _core.TokamakDeck(None, text, self._settings + lines({"equilibrium.file": copy.name}))

    @property
    def dt(self) -> float:
        return self._core.dt()

    @property
    def total_steps(self) -> int:
        """How long the deck asks to run."""
        return self._core.steps()

    @property
    def toroidal_numbers(self) -> list[int]:
        """Empty for a deck of orbits."""
        return self._core.toroidal_numbers()

    @property
    def warnings(self) -> list[str]:
        """Inconsistencies in a G-EQDSK file."""
        return self._core.warnings()

    @property
    def assumed(self) -> list[str]:
        """The conventions that a G-EQDSK file left open, and how they were taken."""
        return self._core.assumed()

    def follow_orbits(self, *, backend: Backend = "auto", device: int | None = None, threads: int = 0) -> list[Orbit]:
        """Follows the guiding centres of a deck that has [orbits], for all its steps."""
        orbits = self._core.follow_orbits({"backend": backend, "device": device, "threads": threads})
        return [Orbit(OrbitPoints(*path.T), OrbitPoints(*punctures.T), lost) for path, punctures, lost in orbits]


class Gyrokinetics:
    """The perturbation Re[Phi(R, Z) exp(i n phi)] of one toroidal number, which need not be among the deck's."""

    __slots__ = ("_core", "_dt")

    def __init__(
        self, deck: TokamakDeck, n: int, *, backend: Backend = "auto", device: int | None = None, threads: int = 0
    ) -> None:
        _check.instance("deck", deck, TokamakDeck)
        choice = {"backend": backend, "device": device, "threads": threads}
        self._core = _core.Gyrokinetics(deck._core, _check.integer("n", n, 0), choice)
        self._dt = deck.dt
        _warn(self.warnings)

    @property
    def backend(self) -> str:
        return self._core.device()[0]

    @property
    def warnings(self) -> list[str]:
        """What may spoil the result, such as too few markers."""
        return self._core.warnings()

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

    def mesh(self) -> TriangleMesh:
        return TriangleMesh(*self._core.mesh())

    def potential(self) -> NDArray[np.complex128]:
        """Phi at the mesh's nodes. The problem is linear, so it is scaled to unit energy; as are the harmonics."""
        return self._core.potential()

    def harmonics(self) -> PoloidalHarmonics:
        return PoloidalHarmonics(*self._core.harmonics())

    def history(self) -> GyrokineticHistory:
        steps, columns = self._core.history()
        return GyrokineticHistory(steps, *columns.T)

    def fit(self) -> GyrokineticFit:
        return GyrokineticFit(*self._core.fit())
