"""Synthetic captures as PLY files."""

import numpy as np

PROPERTIES = ["x", "y", "z", "f_dc_0", "f_dc_1", "f_dc_2", "opacity"]
PROPERTIES += [f"scale_{i}" for i in range(3)] + [f"rot_{i}" for i in range(4)]


def panel(centre, half_size, spacing):
    """Rows of PROPERTIES: opaque discs on a rectangle, across whose third axis `half_size` is 0."""
    ticks = [np.arange(spacing / 2 - half, half, spacing) if half else [0] for half in half_size]
    rows = np.zeros((np.prod([len(each) for each in ticks]), len(PROPERTIES)))
    rows[:, :3] = np.stack(np.meshgrid(*ticks), -1).reshape(-1, 3) + centre
    rows[:, 6:11] = [3, *np.log([0.7 * spacing if half else 1e-4 for half in half_size]), 1]
    return rows


def stage(spacing=0.04):
    """A floor 2 m across, with a block in one corner whose top is at z = 0.4."""
    rows = [panel((0, 0, 0), (1, 1, 0), spacing), panel((0.6, 0.6, 0.4), (0.28, 0.28, 0), spacing)]
    for side in (-0.28, 0.28):
        rows += [panel((0.6 + side, 0.6, 0.2), (0, 0.28, 0.2), spacing)]
        rows += [panel((0.6, 0.6 + side, 0.2), (0.28, 0, 0.2), spacing)]
    return np.concatenate(rows)


def write_doubles(path, rows):
    lines = ["ply", "format binary_little_endian 1.0", f"element vertex {len(rows)}"]
    lines += [f"property double {name}" for name in PROPERTIES]
    path.write_bytes("\n".join([*lines, "end_header\n"]).encode() + rows.astype("<f8").tobytes())


def read_means(path):
    header, rows = path.read_bytes().split(b"end_header\n", 1)
    lines = [line.split() for line in header.decode().splitlines() if line.startswith("property")]
    table = np.frombuffer(rows, [(name, {"float": "<f4", "double": "<f8"}[kind]) for _, kind, name in lines])
    return np.stack([table[axis] for axis in "xyz"], axis=1)
