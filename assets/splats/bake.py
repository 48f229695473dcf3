"""Lights a scene of surface elements, and keeps what each sends in every direction as harmonics. Here z is up."""

from dataclasses import dataclass, fields
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

import trine

Array: TypeAlias = NDArray[Any]

TO_PLY_FRAME = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])
SUN = np.array([-0.52, -0.06, 0.85])
SUN_RADIUS, SUN_RAYS, SKY_RAYS = 0.05, 12, 48
SUNLIGHT, SKYLIGHT, BOUNCE = np.array([2.0, 1.72, 1.35]), np.array([0.36, 0.44, 0.60]), np.array([0.36, 0.28, 0.21])
VOXEL, REACH = 0.014, 1.9
VIEWS = 160


@dataclass
class Surfels:
    """Flat splats with a material. Each array has a row for each."""

    means: Array
    normals: Array
    tangents: Array
    sizes: Array  # standard deviations along the tangent, across it, and along the normal
    albedo: Array
    gloss: Array
    translucence: Array


def unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))


def dot(a: Array, b: Array) -> Array:
    return np.asarray(np.sum(a * b, axis=-1, keepdims=True))


def surfels(
    means: Array,
    normals: Array,
    tangents: Array,
    sizes: ArrayLike,
    albedo: ArrayLike,
    gloss: float = 0,
    translucence: float = 0,
) -> Surfels:
    """Whatever is the same for all may be given once."""
    normals = unit(normals)
    tangents = unit(tangents - dot(tangents, normals) * normals)
    ones = np.ones((len(means), 1))
    return Surfels(
        means, normals, tangents, ones * np.array(sizes), ones * np.array(albedo), ones * gloss, ones * translucence
    )


def join(parts: list[Surfels]) -> Surfels:
    return Surfels(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(Surfels)))


def axes_of(scene: Surfels) -> Array:
    return np.stack([scene.tangents, np.cross(scene.normals, scene.tangents), scene.normals], axis=-1)


def spread_directions(count: int) -> Array:
    """A Fibonacci spiral, from the top of the sphere to its bottom."""
    z = 1 - (2 * np.arange(count) + 1) / count
    angle = np.pi * (3 - np.sqrt(5)) * np.arange(count)
    return np.stack([np.sqrt(1 - z * z) * np.cos(angle), np.sqrt(1 - z * z) * np.sin(angle), z], axis=-1)


class Fog:
    """The scene as voxels that absorb light, through which shadow rays march."""

    SAMPLES, ABSORPTION = 24, 0.9

    def __init__(self, scene: Surfels, random: np.random.Generator) -> None:
        self.corner = scene.means.min(axis=0) - 4 * VOXEL
        self.shape = np.ceil((scene.means.max(axis=0) - self.corner) / VOXEL).astype(int) + 4
        self.starts = scene.means + 1.5 * VOXEL * scene.normals
        self.depth = np.zeros(self.shape)
        area, axes = 2 * np.pi * scene.sizes[:, 0] * scene.sizes[:, 1], axes_of(scene)
        for _ in range(self.SAMPLES):
            offsets = np.einsum("nij,nj->ni", axes, scene.sizes * random.uniform(-1.5, 1.5, scene.sizes.shape))
            np.add.at(self.depth, self.cells(scene.means + offsets), self.ABSORPTION * area / VOXEL**2 / self.SAMPLES)

    def cells(self, points: Array) -> tuple[Array, ...]:
        return tuple(np.clip((points - self.corner) / VOXEL, 0, self.shape - 1).astype(int).T)

    def transmittance(self, direction: Array, reach: float) -> Array:
        depth = sum(self.depth[self.cells(self.starts + t * direction)] for t in np.arange(VOXEL, reach, VOXEL))
        return np.asarray(np.exp(-depth))[:, None]


def harmonic_basis(directions: Array) -> Array:
    """To degree 3, with the order and signs that splats use."""
    x, y, z = directions.T
    xx, yy, zz = x * x, y * y, z * z
    bands = [
        [x**0, -y, z, -x],
        [x * y, -y * z, 2 * zz - xx - yy, -x * z, xx - yy],
        [-y * (3 * xx - yy), x * y * z, -y * (4 * zz - xx - yy), z * (2 * zz - 3 * xx - 3 * yy)],
        [-x * (4 * zz - xx - yy), z * (xx - yy), -x * (xx - 3 * yy)],
    ]
    polynomials = np.stack([polynomial for band in bands for polynomial in band], axis=-1)
    # Over directions that are spread evenly, each has a mean square of 1 / 4 pi.
    return np.asarray(polynomials / np.sqrt(4 * np.pi * np.mean(polynomials**2, axis=0)))


def to_display(radiance: Array) -> Array:
    return np.asarray(np.tanh(radiance) ** (1 / 2.2))


def harmonics_of(scene: Surfels, random: np.random.Generator) -> Array:
    fog, sun = Fog(scene, random), unit(SUN)
    sunlit = np.mean(
        [fog.transmittance(unit(sun + SUN_RADIUS * d), REACH) for d in spread_directions(SUN_RAYS)], axis=0
    )
    facing = dot(scene.normals, sun)
    light = SUNLIGHT * sunlit * np.maximum(facing, scene.translucence * (1 - facing) / 2)
    for direction in spread_directions(SKY_RAYS):
        weight = np.maximum(dot(scene.normals, direction), scene.translucence / 2) * 4 / SKY_RAYS
        # From below comes what the ground throws back, which only near things can hide.
        colour, reach = (SKYLIGHT, REACH / 2) if direction[2] > 0 else (BOUNCE, 4 * VOXEL)
        light += weight * colour * fog.transmittance(direction, reach)

    mirrored = 2 * facing * scene.normals - sun
    views = spread_directions(VIEWS)  # from the eye to the splat
    basis = harmonic_basis(views @ TO_PLY_FRAME.T)
    harmonics = np.zeros((len(scene.means), basis.shape[1], 3))
    for view, weights in zip(views, np.linalg.pinv(basis).T, strict=True):
        highlight = scene.gloss * np.maximum(dot(mirrored, -view), 0) ** 12 * np.clip(4 * facing, 0, 1)
        glow = scene.translucence * scene.albedo * max(view @ sun, 0) ** 2
        colour = to_display(scene.albedo * light + SUNLIGHT * sunlit * (highlight + glow))
        harmonics += weights[:, None] * (colour - 0.5)[:, None, :]
    return harmonics


def quaternions_of(matrices: Array) -> Array:
    """4 q q^T is linear in a rotation's matrix, and its largest row gives q best (Shepperd 1978)."""
    trace = np.trace(matrices, axis1=1, axis2=2)[:, None, None]
    transposed = matrices.transpose(0, 2, 1)
    products = np.empty((len(matrices), 4, 4))
    products[:, :1, :1] = 1 + trace
    products[:, 1:, 1:] = matrices + transposed + (1 - trace) * np.eye(3)
    products[:, 0, 1:] = products[:, 1:, 0] = (matrices - transposed)[:, [2, 0, 1], [1, 2, 0]]
    return unit(products[np.arange(len(matrices)), np.einsum("nii->ni", products).argmax(axis=1)])


def bake(scene: Surfels, random: np.random.Generator) -> trine.Splats:
    rotations = quaternions_of(TO_PLY_FRAME @ axes_of(scene))
    opacities = np.ones(len(scene.means))
    return trine.Splats(scene.means @ TO_PLY_FRAME.T, scene.sizes, rotations, opacities, harmonics_of(scene, random))
