"""Makes bonsai.spz: a maple in autumn, in a glazed bowl, on a tray of raked sand. It needs the trine package."""

import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
from bake import Array, Surfels, bake, dot, join, spread_directions, surfels, unit
from numpy.typing import ArrayLike

import trine

SEED = 3
UP = np.array([0.0, 0.0, 1.0])
OVERLAP = 0.62  # a splat's deviation over the distance to its neighbours, which closes a surface
THIN = 0.0008
LEAF_LENGTH = 0.027
SAND_RADIUS, SOIL_RADIUS, SOIL_HEIGHT = 0.90, 0.385, 0.215

# Rows of x, y, z and radius. A branch starts at a point of the trunk, and ends under a pad of leaves of some radius.
TRUNK = [
    (-0.05, 0.00, 0.20, 0.105),
    (-0.06, 0.00, 0.32, 0.066),
    (0.06, -0.02, 0.45, 0.057),
    (0.11, 0.03, 0.59, 0.049),
    (-0.03, 0.04, 0.73, 0.040),
    (-0.09, -0.02, 0.87, 0.031),
    (0.00, -0.02, 1.01, 0.021),
    (0.02, 0.00, 1.14, 0.010),
]
BRANCHES = [
    (3, (0.58, -0.08, 0.60), 0.25),
    (4, (-0.52, -0.10, 0.76), 0.25),
    (3, (0.10, 0.47, 0.72), 0.22),
    (5, (0.36, 0.04, 0.92), 0.21),
    (5, (-0.29, 0.24, 0.98), 0.19),
    (5, (-0.08, -0.32, 0.94), 0.16),
    (6, (0.00, 0.00, 1.15), 0.24),
]
# Rows of radius and height, from the outside in.
BOWL = [(0.25, 0), (0.25, 0.025), (0.32, 0.06), (0.39, 0.13), (0.41, 0.195), (0.435, 0.225), (0.41, 0.24), (0.38, 0.21)]
TRAY = [(0.92, -0.07), (0.965, -0.04), (0.98, 0.01), (0.965, 0.04), (0.925, 0.04), (0.9, 0.02), (0.89, -0.01)]
STONES = [((0.52, -0.44), 0.095), ((0.66, -0.31), 0.055), ((-0.55, 0.42), 0.08)]
# Rows of angle from a leaf's midrib, and length.
LOBES = [(0, 1), (0.75, 0.88), (-0.75, 0.88), (1.6, 0.6), (-1.6, 0.6)]

random = np.random.default_rng(SEED)


def blend(colours: ArrayLike, amount: Array) -> Array:
    """Along a gradient, from 0 to 1."""
    stops = np.array(colours)
    return np.stack([np.interp(amount, np.linspace(0, 1, len(stops)), channel) for channel in stops.T], axis=-1)


def mottle(points: Array, frequency: float) -> Array:
    """Smooth noise, mostly from 0 to 1."""
    waves = 8
    phases = points @ random.normal(0, frequency, (3, waves)) + random.uniform(0, 2 * np.pi, waves)
    return np.asarray(0.5 + np.sin(phases).sum(axis=-1) / waves)


def curve(controls: ArrayLike, step: float) -> Array:
    """Cuts the corners of a polygon (Chaikin 1974), and walks along it in even steps."""
    points = np.array(controls, float)
    for _ in range(4):
        cut = np.stack([3 * points[:-1] + points[1:], points[:-1] + 3 * points[1:]], axis=1) / 4
        points = np.concatenate([points[:1], *cut, points[-1:]])
    walked = np.r_[0, np.linalg.norm(np.diff(points[:, :3], axis=0), axis=1).cumsum()]
    return np.stack([np.interp(np.arange(0, walked[-1], step), walked, column) for column in points.T], axis=-1)


def around(count: int) -> Array:
    angles = 2 * np.pi * (np.arange(count) + random.random()) / count
    return np.stack([np.cos(angles), np.sin(angles), np.zeros(count)], axis=-1)


def lathe(profile: Array, step: float, paint: Callable[[Array], Array], gloss: float = 0) -> Surfels:
    """Turns rows of radius and height about z, with splats about `step` apart on each ring."""
    rings = []
    for (radius, height), slope in zip(profile, np.gradient(profile, axis=0), strict=True):
        outward = around(int(2 * np.pi * radius / step))
        sizes = (OVERLAP * step, OVERLAP * np.hypot(*slope), THIN)
        normals = slope[1] * outward - slope[0] * UP
        rings.append(surfels(radius * outward + height * UP, normals, np.cross(UP, outward), sizes, (0, 0, 0), gloss))
    turned = join(rings)
    turned.albedo = paint(turned.means)
    return turned


def glaze(points: Array) -> Array:
    runs = 0.35 * (mottle(points * (1, 1, 0.1), 30) - 0.5)
    return blend([(0.004, 0.015, 0.05), (0.005, 0.07, 0.14), (0.02, 0.24, 0.27)], points[:, 2] / SOIL_HEIGHT + runs)


def walnut(points: Array) -> Array:
    return blend([(0.012, 0.005, 0.003), (0.075, 0.03, 0.012)], mottle(points * (0.1, 0.1, 1), 70))


def sand() -> Surfels:
    furrow, depth = 0.066, 0.0062
    radii = np.arange(SAND_RADIUS, 0.23, -furrow / 7)
    profile = np.stack([radii, depth * np.sin(2 * np.pi * radii / furrow)], axis=-1)
    return lathe(profile, 0.024, lambda points: blend([(0.36, 0.31, 0.24), (0.39, 0.34, 0.27)], mottle(points, 40)))


def stone(place: tuple[float, float], radius: float) -> Surfels:
    """An ellipsoid of granite, which random planes have chipped."""
    count, chips = int(230_000 * radius**2), 26
    directions = spread_directions(count)[: count * 4 // 5]
    faces = unit(spread_directions(chips) + random.normal(0, 0.2, (chips, 3))) / random.uniform(0.8, 1, (chips, 1))
    roundness = 14  # a norm of this order is nearly the largest of its terms, so edges are only a little worn
    heights = np.maximum(directions @ faces.T, 0)
    shape = radius * np.array([1.3, 1.05, 0.85])
    means = (*place, 0.3 * radius) + shape * directions / np.linalg.norm(heights, roundness, axis=1, keepdims=True)
    normals = heights ** (roundness - 1) @ faces / shape
    size = 1.1 * OVERLAP * radius * np.sqrt(4 * np.pi / count)
    albedo = blend([(0.025, 0.027, 0.032), (0.14, 0.135, 0.13)], random.normal(mottle(means, 35), 0.2))
    return surfels(means, normals, np.cross(UP, directions), (size, size, THIN), albedo, gloss=0.05)


def moss() -> Surfels:
    count = 6000
    disc = spread_directions(2 * count)[:count]
    flat = SOIL_RADIUS * disc * (1, 1, 0) / np.sqrt(1 + disc[:, 2:])  # Lambert's projection keeps them even
    cushions = mottle(flat, 22)
    means = flat + UP * (SOIL_HEIGHT + disc[:, 2:] ** 0.7 * (0.03 + 0.04 * cushions[:, None]))
    albedo = blend([(0.015, 0.04, 0.006), (0.06, 0.13, 0.012), (0.20, 0.27, 0.03)], random.normal(cushions, 0.13))
    normals = UP + random.normal(0, 0.3, (count, 3))
    return surfels(means, normals, random.normal(size=(count, 3)), (0.0058, 0.0046, 0.003), albedo)


def limb(controls: ArrayLike) -> Surfels:
    step, grain = 0.012, 0.0065
    path, rings = curve(controls, step), []
    for (*centre, radius), slope in zip(path, np.gradient(path, axis=0), strict=True):
        count = max(4, int(2 * np.pi * radius / grain))
        along = unit(slope[:3])
        side = unit(np.cross(along, (0.1, 1, 0.3)))
        outward = around(count) @ np.stack([side, np.cross(along, side), along])
        albedo = blend([(0.04, 0.022, 0.014), (0.13, 0.08, 0.05), (0.27, 0.20, 0.14)], random.beta(2, 2, count))
        sizes = (0.8 * step, OVERLAP * 2 * np.pi * radius / count, THIN)
        normals = outward - along * slope[3] / step + random.normal(0, 0.12, outward.shape)
        rings.append(surfels(centre + radius * outward, normals, along + 0.2 * np.cross(along, outward), sizes, albedo))
    return join(rings)


def roots() -> list[Surfels]:
    foot = np.array(TRUNK[0][:3])
    shape = [(0.02, 0.12, 0.034), (0.09, 0.075, 0.028), (0.16, 0.07, 0.016), (0.24, 0.04, 0.007)]
    return [
        limb(
            [
                (*(foot + out * (way + random.normal(0, 0.15, 3) * (1, 1, 0)) + up * UP), girth)
                for out, up, girth in shape
            ]
        )
        for way in around(6)
    ]


def leaves(stalks: Array, normals: Array, headings: Array, ripeness: Array) -> Surfels:
    """Each is a fan of narrow splats."""
    albedo = blend([(0.14, 0.005, 0.008), (0.44, 0.025, 0.012), (0.68, 0.14, 0.016), (0.78, 0.42, 0.05)], ripeness)
    size = LEAF_LENGTH * random.uniform(0.75, 1.2, (len(stalks), 1))
    across = unit(np.cross(normals, headings))
    midrib = unit(np.cross(across, normals))
    lobes = []
    for angle, length in LOBES:
        along = np.cos(angle) * midrib + np.sin(angle) * across
        sizes = size * length * (0.26, 0.075, 0) + (0, 0, THIN / 2)
        lobes.append(surfels(stalks + 0.42 * size * length * along, normals, along, sizes, albedo, translucence=0.45))
    return join(lobes)


def bough(start: int, end: ArrayLike, radius: float) -> list[Surfels]:
    """A branch, which forks into twigs that each carry a tuft."""
    base, girth, tip = np.array(TRUNK[start][:3]), 0.55 * TRUNK[start][3], np.array(end)
    base[:2] = 0.75 * base[:2] + 0.125 * (np.array(TRUNK[start - 1]) + TRUNK[start + 1])[:2]  # where the curve passes
    elbow = (2 * base + tip) / 3 + 0.06 * UP + random.normal(0, 0.025, 3)
    fork = (base + 3 * tip) / 4 - 0.05 * UP
    parts = [limb([(*base, girth), (*elbow, 0.8 * girth), (*fork, 0.5 * girth), (*tip, 0.004)])]

    tufts, each, ripeness = int(270 * radius**2), 70, random.uniform(0.25, 0.5) + 0.35 * (tip[2] - 0.7)
    for i, way in enumerate(spread_directions(2 * tufts)[:tufts]):
        centre = tip + radius * (way * (1, 1, 0.3) / np.sqrt(1 + way[2]) + random.normal(0, 0.05, 3))
        if i % 2:
            parts.append(limb([(*fork, 0.007), (*((fork + centre) / 2 - 0.02 * UP), 0.005), (*centre, 0.002)]))
        outward = unit(random.normal(size=(each, 3)) + 0.5 * UP)
        means = centre + outward * random.uniform(0.5, 1.1, (each, 1)) * (0.075, 0.075, 0.042)
        hue = random.normal(ripeness + random.normal(0, 0.1) + 0.18 * dot(outward, UP)[:, 0], 0.1)
        normals, headings = (outward + random.normal(lean * UP, 0.35, (each, 3)) for lean in (0.7, -0.6))
        parts.append(leaves(means, normals, headings, hue))
    return parts


def fallen_leaves() -> Surfels:
    count = 36
    means = random.permutation(around(count)) * random.uniform(0.45, 0.85, (count, 1)) + 0.022 * UP
    return leaves(means, UP + random.normal(0, 0.15, (count, 3)), around(count), random.uniform(0.1, 0.7, count))


def bonsai() -> Surfels:
    parts = [sand(), lathe(curve(TRAY, 0.007), 0.04, walnut, gloss=0.06), *(stone(*each) for each in STONES)]
    parts += [lathe(curve(BOWL, 0.006), 0.02, glaze, gloss=0.5), moss(), limb(TRUNK), *roots(), fallen_leaves()]
    return join(parts + [part for branch in BRANCHES for part in bough(*branch)])


if __name__ == "__main__":
    path = sys.argv[1] if sys.argv[1:] else Path(__file__).with_name("bonsai.spz")
    trine.save_splats(bake(bonsai(), random), path, overwrite=True)
