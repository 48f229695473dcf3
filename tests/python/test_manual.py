"""The manual's examples, which continue one another. Those marked `py` need a GPU, and test_gpu.py covers them."""

import re

import numpy as np
import pytest

import trine


@pytest.fixture
def run_page(assets, monkeypatch):
    monkeypatch.chdir(assets.parent)

    def run(page, start="", end=None, **names):
        """Runs the examples between two headings."""
        text = (assets.parent / "docs" / page).read_text()
        part = text[text.index(start) : text.index(end) if end else None]
        for example in re.findall(r"```python\n(.*?)```", part, re.DOTALL):
            exec(example, names)
        return names

    return run


def test_the_generator_moves_its_splats(run_page):
    names = run_page("moving-splats.md")
    leaning = names["frame"].rgba.numpy()
    upright = names["renderer"].render(names["trine"].orbit(names["rest"], 1)[0], time=0).rgba.numpy()
    assert np.abs(leaning - upright).max() > 0.5


def test_the_examples_of_robots_and_splats_run(run_page):
    names = run_page("python.md", end="## Plasma")
    assert names["state"].shape == (64, 50, 56)
    assert np.isfinite(names["results"].costs).all()
    assert names["depth"].shape == (240, 320)
    assert names["rgb"].shape == (4, 64, 64, 3)


def test_the_example_of_a_changed_model_runs(run_page):
    assert len(np.unique(run_page("warp.md")["m"].body_subtreemass.numpy()[:, 0])) == 8


def test_the_example_of_gymnasium_runs(run_page):
    pytest.importorskip("gymnasium")
    assert run_page("tutorial-training.md")["rewards"].shape == (16,)


def test_the_examples_of_a_plasma_and_a_tokamak_run(run_page):
    names = run_page("python.md", start="## Plasma", trine=trine)
    assert names["amplitude"].shape == (201,)
    assert len(names["potential"]) == len(names["mesh"].nodes)
