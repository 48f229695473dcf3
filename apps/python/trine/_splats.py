"""Gaussian splats on the host, and their files."""

import math
import os
import warnings

import numpy as np
from numpy.typing import ArrayLike, NDArray

from trine import _check
from trine._check import Floats
from trine._errors import InputError
from trine.lib import _core

COEFFICIENTS = (1, 4, 9, 16)  # spherical-harmonic coefficients, for each degree


class Splats:
    """Float32 arrays, which may be changed or replaced. One that is already contiguous float32 is not copied."""

    __slots__ = ("antialiased", "harmonics", "means", "opacities", "origin", "rotations", "scales")

    def __init__(
        self,
        means: ArrayLike,
        scales: ArrayLike,
        rotations: ArrayLike,
        opacities: ArrayLike,
        harmonics: ArrayLike,
        antialiased: bool = False,
        origin: ArrayLike = (0, 0, 0),
    ) -> None:
        self.means: Floats = _check.floats("means", means)
        """(n, 3)"""
        if self.means.shape[1:] != (3,):
            raise InputError(f"means must have shape (n, 3), and has {self.means.shape}")
        count = len(self.means)
        self.scales: Floats = _check.floats("scales", scales, (count, 3))
        """(n, 3): standard deviations, not logarithms."""
        self.rotations: Floats = _check.floats("rotations", rotations, (count, 4))
        """(n, 4): quaternions as (w, x, y, z), of any length but 0."""
        self.opacities: Floats = _check.floats("opacities", opacities, (count,))
        """(n,): from 0 to 1, not logits."""
        self.harmonics: Floats = _check.floats("harmonics", harmonics)
        """(n, 1 or 4 or 9 or 16, 3). With the first alone, a splat's colour is 0.5 + 0.2821 times that."""
        _check.has_shape("harmonics", self.harmonics, *((count, each, 3) for each in COEFFICIENTS))
        self.antialiased: bool = bool(antialiased)
        _check.floats("origin", origin, (3,))
        self.origin: NDArray[np.float64] = np.array(origin, np.float64)
        """(3,): a splat is at this plus its mean. It is 0 unless floats alone would be too coarse, as in UTM."""

    @property
    def degree(self) -> int:
        return math.isqrt(self.harmonics.shape[1]) - 1

    def __len__(self) -> int:
        return len(self.means)

    def __repr__(self) -> str:
        return f"<{len(self)} trine splats of degree {self.degree}>"


def check_units(scales: Floats | None, rotations: Floats | None, opacities: Floats | None) -> None:
    """A trainer's raw parameters have the right shapes, so values are checked too. NaN passes, and is never drawn."""
    if scales is not None and np.any(scales < 0):
        raise InputError("scales must not be negative; if they are logarithms, take their exp")
    if opacities is not None and np.any((opacities < 0) | (opacities > 1)):
        raise InputError("opacities must be from 0 to 1; if they are logits, take their sigmoid")
    if rotations is not None and not rotations.any(axis=1).all():
        raise InputError("rotations must not be 0; no rotation is (1, 0, 0, 0)")


def splats_to_core(given: Splats) -> tuple[Floats, Floats, Floats, Floats, Floats, bool, list[float]]:
    _check.instance("splats", given, Splats)
    arrays = given.means, given.scales, given.rotations, given.opacities, given.harmonics
    splats = Splats(*arrays, given.antialiased, given.origin)
    check_units(splats.scales, splats.rotations, splats.opacities)
    arrays = splats.means, splats.scales, splats.rotations, splats.opacities, splats.harmonics
    return *arrays, splats.antialiased, splats.origin.tolist()


def warn_of(notes: list[str], path: str | os.PathLike[str] | None = None) -> None:
    """Issues each note as a RuntimeWarning, attributed to the line that called the loader."""
    for note in notes:
        warnings.warn(note if path is None else f"{os.fspath(path)}: {note}", RuntimeWarning, stacklevel=3)


def load_splats(path: str | os.PathLike[str], *, level: int | None = None) -> Splats:
    """Splats that had to be dropped, and whatever Trine only approximates, give a RuntimeWarning.

    `level` is of a streamed SOG, where 0 is the finest.
    """
    arrays, notes, dropped = _core.load_splats(
        os.fspath(path), None if level is None else _check.integer("level", level, 0)
    )
    if dropped:
        total = dropped + len(arrays[0])
        notes.append(f"dropped {dropped} of its {total} splats, for a NaN, an infinity or a zero quaternion")
    warn_of(notes, path)
    return Splats(*arrays)


def save_splats(splats: Splats, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
    """Writes atomically, in the format of the name's extension. What the format loses gives a RuntimeWarning."""
    warn_of(_core.save_splats(splats_to_core(splats), os.fspath(path), bool(overwrite)), path)
