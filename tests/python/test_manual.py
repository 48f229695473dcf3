"""The manual's examples, which continue one another. Those marked `py` need a GPU, and test_gpu.py covers them."""

import re

import numpy as np
import pytest


@pytest.fixture
def run_page(assets, monkeypatch):
    monkeypatch.chdir(assets.parent)

    def run(page):
        names = {}
        for example in re.findall(r"```python\n(.*?)```", (assets.parent / "docs" / page).read_text(), re.DOTALL):
            exec(example, names)
        return names

    return run


def test_the_generator_moves_its_splats(run_page):
    names = run_page("moving-splats.md")
    leaning = names["frame"].rgba.numpy()
    upright = names["renderer"].render(names["trine"].orbit(names["rest"], 1)[0], time=0).rgba.numpy()
    assert np.abs(leaning - upright).max() > 0.5


def test_the_examples_run(run_page):
    names = run_page("python.md")
    assert names["state"].shape == (64, 50, 56)
    assert np.isfinite(names["results"].costs).all()
    assert names["depth"].shape == (240, 320)
    assert names["rgb"].shape == (4, 64, 64, 3)
    assert names["amplitude"].shape == (201,)
    assert len(names["potential"]) == len(names["mesh"].nodes)
