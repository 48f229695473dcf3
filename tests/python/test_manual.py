"""The manual's examples, which continue one another. Those marked `py` need a GPU, and test_gpu.py has their like."""

import re

import numpy as np


def test_the_examples_run(assets, monkeypatch):
    monkeypatch.chdir(assets.parent)
    names = {}
    for example in re.findall(r"```python\n(.*?)```", (assets.parent / "docs/python.md").read_text(), re.DOTALL):
        exec(example, names)
    assert names["state"].shape == (64, 50, 56)
    assert np.isfinite(names["results"].costs).all()
    assert names["depth"].shape == (240, 320)
    assert names["rgb"].shape == (4, 64, 64, 3)
    assert names["amplitude"].shape == (201,)
    assert len(names["potential"]) == len(names["mesh"].nodes)
