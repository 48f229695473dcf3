"""A G-EQDSK file for the tests of the command and of the Python package."""

import numpy as np


def geqdsk(points=17):
    """Concentric circles about R = 2 m, where the field is 3 T."""

    def lines(values):
        numbers = [f"{value:16.9E}" for value in np.ravel(values)]
        return "".join("".join(numbers[i : i + 5]) + "\n" for i in range(0, len(numbers), 5))

    x, z = np.meshgrid(*2 * [np.linspace(-0.8, 0.8, points)])
    angle = np.linspace(0, 2 * np.pi, 65)
    rim = np.stack([2 + 0.6 * np.cos(angle), 0.6 * np.sin(angle)], axis=1)
    q = 3 / np.sqrt(4 - np.linspace(0, 0.36, points))
    header = [1.6, 1.6, 2, 1.2, 0, 2, 0, 0, 0.36, 3, 1.9e6, 0, 0, 2, 0, 0, 0, 0.36, 0, 0]
    profiles = [header, np.full(points, 6), *3 * [np.zeros(points)], x**2 + z**2, q]
    return f"{'circles':48}{0:4}{points:4}{points:4}\n{''.join(map(lines, profiles))}   65   65\n{2 * lines(rim)}"
