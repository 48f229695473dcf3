import json

import numpy as np
from numpy.testing import assert_allclose


def circles():
    """psi = r^2 / 2 about R = 2 m, with F = 4 T m, so that q = 4 / sqrt(4 - r^2). The plasma ends at r = 0.5 m."""
    radius, height = np.meshgrid(np.linspace(1.25, 2.75, 5), np.linspace(-1, 1, 6))
    psi = ((radius - 2) ** 2 + height**2) / 2
    header = [1.5, 2, 2, 1.25, 0, 2, 0, 0, 0.125, 2, 6.5e5, 0, 0, 2, 0, 0, 0, 0.125, 0, 0]
    rows = np.concatenate([header, [4] * 5, [0] * 15, psi.ravel(), [2] * 5]).reshape(-1, 5)
    return "circles 0 5 6\n" + "".join("".join(f"{value:16.9E}" for value in row) + "\n" for row in rows)


def test_info_describes_an_equilibrium_or_says_what_is_wrong_with_it(trine):
    (trine.folder / "g000001.00100").write_text(circles())
    info = json.loads(trine("info", "g000001.00100", "--json").stdout)
    assert (info["kind"], info["grid"], info["q_at"]) == ("equilibrium", [5, 6], [0.25, 0.5, 0.75, 0.95])
    assert_allclose([*info["axis"], info["minor_radius"], info["field_on_axis"]], [2, 0, 0.5, 2], atol=1e-8)
    assert_allclose(info["q"], 4 / np.sqrt(4 - 0.25 * np.array(info["q_at"])), rtol=1e-7)
    assert (info["q_sign"], info["current_direction"], info["warnings"]) == (-1, "anticlockwise", [])
    assert "Wb/rad" in trine("info", "g000001.00100").stdout

    (trine.folder / "damaged.eqdsk").write_text(circles().replace("5 6", ""))
    assert "damaged.eqdsk:1: a G-EQDSK file's first line" in trine.refuses("info", "damaged.eqdsk")
