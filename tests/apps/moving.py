"""Files of moving splats, whose pictures are known."""

import numpy as np


def write_columns(path, **columns):
    rows = np.stack(np.broadcast_arrays(*map(np.atleast_1d, columns.values())), axis=1).astype("<f4")
    header = ["ply", "format binary_little_endian 1.0", f"element vertex {len(rows)}"]
    header += [f"property float {name}" for name in columns] + ["end_header\n"]
    path.write_bytes("\n".join(header).encode() + rows.tobytes())


def numbered(prefix, *values):
    return {f"{prefix}_{i}": value for i, value in enumerate(values)}


def ball(x=0, y=0, z=2, size=0.05):
    return {"x": x, "y": y, "z": z, "opacity": 4} | numbered("scale", *[np.log(size)] * 3) | numbered("rot", 1, 0, 0, 0)


def write_spacetime(path):
    """An orange ball goes from x = -0.4 to 0.4. A second is there only at the very start."""
    life = {"trbf_center": [0.5, 0], "trbf_scale": [5, -4]} | numbered("motion", 0.8, *[0] * 8)
    write_columns(path, **ball(y=[0, 0.3]), **life, **numbered("omega", 0, 0, 0, 0), **numbered("f_dc", 1, 0.5, 0))


def write_sequence(folder):
    """The same path, in three frames."""
    folder.mkdir()
    for number, x in [(8, -0.4), (9, 0), (10, 0.4)]:
        write_columns(folder / f"frame{number}.ply", **ball(x), **numbered("f_dc", 1, 0, -1))
