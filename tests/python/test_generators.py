"""Generators, budgets and gazes."""

import runpy
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import trine

CAMERA = trine.Camera(width=21, height=9, fx=20)


def ball(x=0.0):
    return trine.Splats([[x, 0, 2]], [[0.05] * 3], [[1, 0, 0, 0]], [0.9], np.ones((1, 1, 3)))


def column(frame):
    return frame.rgba.numpy()[4, :, 3].argmax()


def slide(time, camera, splats):
    if len(splats) == 0:
        splats.fill(ball())
    splats.update(means=[[time, 0, 2]])


@pytest.fixture
def renderer(backend):
    return trine.Renderer(backend=backend)


@pytest.fixture
def film(tmp_path):
    for number, x in enumerate([-0.4, 0, 0.4]):
        trine.save_splats(ball(x), tmp_path / f"{number:03}.ply")
    return trine.load_generator(tmp_path)


def test_a_generator_runs_before_each_frame(renderer):
    renderer.add(slide)
    assert [column(renderer.render(CAMERA, time=time)) for time in (0, 0.3, -0.5)] == [10, 13, 5]


def test_a_generator_gets_the_camera_in_its_local_frame(renderer):
    seen = []
    number = renderer.add(lambda time, camera, splats: seen.append(camera), position=(0, 0, 6), scale=2)
    renderer.render(CAMERA)
    renderer.place(number, position=(1, 0, 0), rotation=(0, 0, 1, 0))
    renderer.render(CAMERA)
    assert_allclose([camera.position for camera in seen], [[0, 0, -3], [1, 0, 0]], atol=1e-6)
    assert_allclose(seen[1].rotation, np.diag([-1, 1, -1]), atol=1e-6)


def test_five_arrays_may_change_the_splat_count(renderer, wall):
    target = renderer.splats(renderer.add(wall))
    for count in (3, 0, 1):
        arrays = {name: np.repeat(getattr(ball(), name), count, 0) for name in ("means", "scales", "rotations")}
        target.update(**arrays, opacities=np.full(count, 0.5), harmonics=np.zeros((count, 4, 3)))
        assert len(target) == count
        assert renderer.render(CAMERA).rgba.numpy()[4, 10, 3] == pytest.approx(1 - 0.5**count, abs=1e-3)
    assert target.degree == 1


def test_errors_reach_the_caller_and_lose_nothing(renderer):
    target = renderer.splats(renderer.add(slide))
    renderer.add(lambda time, camera, splats: splats.update(opacities=np.full(0, 1 / time)))
    with pytest.raises(ZeroDivisionError):
        renderer.render(CAMERA)
    with pytest.raises(trine.InputError, match=r"scales must have shape \(1, 3\), and has \(3, 1\)"):
        target.update(scales=np.ones((3, 1)))
    with pytest.raises(trine.InputError, match="take their sigmoid"):
        target.update(opacities=[-2])
    assert column(renderer.render(CAMERA, time=0.2)) == 12
    with pytest.raises(trine.InputError, match="time must be finite"):
        renderer.render(CAMERA, time=np.nan)
    renderer.add(lambda time, camera, splats: ball())
    with pytest.raises(TypeError, match="a generator returns nothing"):
        renderer.render(CAMERA, time=0.2)


def test_a_files_generator_can_be_shared_and_wrapped(renderer, film, backend):
    assert (film.format, film.frames, film.count) == ("sequence of PLY", 3, 1)
    looping = trine.Renderer(backend=backend)
    renderer.add(film)
    looping.add(lambda time, camera, splats: film(time % 1, camera, splats))
    assert [column(each.render(CAMERA, time=2.5)) for each in (renderer, looping)] == [14, 10]
    assert_allclose(film.snapshot(1, backend=backend).means, [[0.4, 0, 2]])


def test_a_budget_draws_what_thin_keeps(renderer, random, backend):
    n = 2000
    arrays = random.uniform(0.01, 0.05, (n, 3)), random.normal(size=(n, 4)), random.uniform(0.3, 1, n)
    cloud = trine.Splats(random.normal((0, 0, 3), 0.4, (n, 3)), *arrays, random.normal(size=(n, 1, 3)))
    camera, budget = trine.Camera(width=64, height=48, fx=60), trine.Budget(count=300)
    renderer.add(lambda time, camera, splats: splats.update(means=cloud.means) if len(splats) else splats.fill(cloud))
    renderer.rank([camera])
    whole, few = (renderer.render(camera, budget=each).rgba.numpy() for each in (None, budget))
    assert renderer.fraction == 0.15

    other = trine.Renderer(backend=backend)
    other.add(trine.thin(cloud, budget, [camera], backend=backend))
    assert_allclose(other.render(camera).rgba.numpy(), few, atol=5e-3)
    foveated = renderer.render(camera, gaze=trine.Gaze(radius=5)).rgba.numpy()
    assert_allclose(foveated[21:27, 29:35], whole[21:27, 29:35], atol=1e-3)
    assert np.abs(foveated - whole).max() > 0.1
    with pytest.raises(trine.InputError, match="fraction must be above 0 and at most 1"):
        renderer.render(camera, budget=trine.Budget(fraction=25))


def test_the_onnx_example_bends_a_tree(assets, tmp_path, monkeypatch):
    pytest.importorskip("onnxruntime")
    example = runpy.run_path(str(assets.parent / "apps/examples/onnx_splats.py"))
    rest = trine.load_splats(assets / "splats/bonsai.spz")
    model = example["onnx"].parser.parse_model(example["BREEZE"]).SerializeToString()
    camera = trine.look_at((0, -0.6, -2.5), (0, -0.5, 0), width=96, height=72)
    driven, still = trine.Renderer(backend="cpu"), trine.Renderer(backend="cpu")
    driven.add(example["OnnxGenerator"](model, rest))
    picture = driven.render(camera, time=0.4).rgba.numpy()

    height = rest.means[:, 1].max() - rest.means[:, 1]
    rest.means[:, 0] += 0.12 * height**2 * np.sin(2 * np.pi * 0.4 - height)
    still.add(rest)
    assert_allclose(picture, still.render(camera).rgba.numpy(), atol=0.01)

    monkeypatch.setattr(sys, "argv", ["", str(assets / "splats/bonsai.spz"), str(tmp_path), "--frames", "2"])
    example["main"]()
    assert_array_equal(sorted(path.name for path in tmp_path.iterdir()), ["orbit_0000.png", "orbit_0001.png"])
