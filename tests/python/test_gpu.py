"""PyTorch and JAX share our memory on CUDA.

The tests of order first stall one stream, so that work which failed to wait for it would come too early. They run
everything once beforehand, because loading a kernel or allocating memory may synchronise the whole device.
"""

import gc
import importlib
import os

import numpy as np
import pytest
import workshop
from numpy.testing import assert_allclose, assert_array_equal

import trine
import trine.mujoco as mjw

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")

pytestmark = pytest.mark.parametrize("backend", ["cuda"], indirect=True)

WORLDS = 256
PUSHES = (1, 2, 3)  # the first only warms up
CAMERA = trine.Camera(width=9, height=7, fx=20)


def library(name, required, has_gpu):
    if "cuda" in required:
        return importlib.import_module(name)
    module = pytest.importorskip(name)
    if not has_gpu(module):
        pytest.skip(f"this {name} has no CUDA")
    return module


@pytest.fixture
def torch(backend, required):
    return library("torch", required, lambda torch: torch.cuda.is_available())


@pytest.fixture
def jax(backend, required):
    return library("jax", required, lambda jax: jax.default_backend() == "gpu")


@pytest.fixture(params=["both default", "theirs aside", "ours aside", "both aside", "one stream aside"])
def streams(request, torch):
    """Trine's stream, and PyTorch's."""
    default, first, second = torch.cuda.default_stream(), torch.cuda.Stream(), torch.cuda.Stream()
    return {
        "both default": (default, default),
        "theirs aside": (default, first),
        "ours aside": (first, default),
        "both aside": (first, second),
        "one stream aside": (first, first),
    }[request.param]


def stall(torch, stream):
    with torch.cuda.stream(stream):
        torch.cuda._sleep(200_000_000)  # clock cycles


def make(model, stream=None):
    return mjw.put_model(model), mjw.make_data(model, WORLDS, backend="cuda", stream=getattr(stream, "cuda_stream", 0))


def assert_speed_after(push, qvel):
    """The slider's state after one step with each push up to this one."""
    assert_allclose(qvel, np.full((WORLDS, 1), 0.01 * sum(range(push + 1))), rtol=1e-5)


def test_torch_views_are_our_memory(torch, arm):
    m, d = make(arm)
    for name in ("time", "qpos", "qvel", "act", "ctrl", "sensordata", "xpos", "xquat", "mocap_pos", "xfrc_applied"):
        array = getattr(d, name)
        view = torch.from_dlpack(array)
        mjw.step(m, d)
        assert (view.device.type, view.dtype) == ("cuda", torch.float32)
        assert view.data_ptr() == torch.from_dlpack(array).data_ptr()
        assert_array_equal(view.cpu().numpy(), array.numpy(), err_msg=name)


def test_a_torch_view_keeps_its_worlds_alive(torch, slider):
    _, d = make(slider)
    view = torch.from_dlpack(d.qpos).fill_(7)
    del d
    gc.collect()
    _, other = make(slider)
    assert view.data_ptr() != torch.from_dlpack(other.qpos).data_ptr()
    assert (view == 7).all()


@pytest.mark.parametrize("stalled", [0, 1], ids=["we are slow", "they are slow"])
def test_long_lived_views_need_no_synchronising(torch, slider, streams, stalled):
    m, d = make(slider, streams[0])
    with torch.cuda.stream(streams[1]):
        ctrl, qvel = torch.from_dlpack(d.ctrl), torch.from_dlpack(d.qvel)
        for push in PUSHES:
            stall(torch, streams[stalled])
            ctrl.fill_(push)
            mjw.step(m, d)
            assert_speed_after(push, qvel.cpu().numpy())


@pytest.mark.parametrize("stalled", [0, 1], ids=["we are slow", "they are slow"])
def test_passing_views_need_no_synchronising(torch, slider, streams, stalled):
    m, d = make(slider, streams[0])
    with torch.cuda.stream(streams[1]):
        for push in PUSHES:
            stall(torch, streams[stalled])
            torch.from_dlpack(d.ctrl).fill_(push)
            mjw.step(m, d)
            assert_speed_after(push, torch.from_dlpack(d.qvel).cpu().numpy())


def test_a_step_waits_for_readers(torch, slider, streams):
    m, d = make(slider, streams[0])
    with torch.cuda.stream(streams[1]):
        qvel, before = torch.from_dlpack(d.qvel), torch.empty(WORLDS, 1, device="cuda")
        for push in PUSHES:
            d.ctrl.assign(np.full((WORLDS, 1), push))
            stall(torch, streams[1])
            before.copy_(qvel)
            mjw.step(m, d)
            assert_speed_after(push - 1, before.cpu().numpy())


@pytest.mark.parametrize("stalled", [0, 1], ids=["we are slow", "they are slow"])
def test_assign_takes_a_tensor_as_it_is_at_the_call(torch, slider, streams, stalled):
    m, d = make(slider, streams[0])
    with torch.cuda.stream(streams[1]):
        source = torch.zeros(WORLDS, 1, device="cuda")
        for push in PUSHES:
            stall(torch, streams[stalled])
            d.ctrl.assign(source.fill_(push))
            source.fill_(-50)
            mjw.step(m, d)
            assert_speed_after(push, d.qvel.numpy())


def test_assign_stays_on_the_gpu(torch, arm, monkeypatch):
    (_, d), (_, other) = make(arm), make(arm)
    source = torch.rand(WORLDS + 1, arm.nbody, 6, device="cuda")[1:]
    expected = source.cpu().numpy()
    with monkeypatch.context() as patch:
        patch.setattr(trine._check, "on_host", lambda *_: pytest.fail("it went through the host"))
        d.xfrc_applied.assign(source)
        other.xfrc_applied.assign(d.xfrc_applied)
    assert_array_equal(other.xfrc_applied.numpy(), expected)


def test_assign_names_a_bad_tensor(torch, arm):
    _, d = make(arm)
    for tensor, message in (
        (torch.zeros(WORLDS, 3, device="cuda"), r"ctrl must have shape \(256, 2\), and has \(256, 3\)"),
        (torch.zeros(WORLDS, 2, device="cuda", dtype=torch.float64), "ctrl must be float32"),
        (torch.zeros(2, WORLDS, device="cuda").T, "ctrl must be contiguous"),
    ):
        with pytest.raises(trine.InputError, match=message):
            d.ctrl.assign(tensor)


def test_a_mask_may_be_on_the_gpu(torch, slider):
    m, d = make(slider)
    d.qpos.assign(torch.ones(WORLDS, 1))
    mjw.reset_data(m, d, torch.arange(WORLDS, device="cuda") % 2 == 0)
    assert_array_equal(d.qpos.numpy()[:, 0], np.arange(WORLDS) % 2)


def test_torch_views_are_the_renderers_memory(torch, wall):
    renderer = trine.Renderer(backend="cuda")
    renderer.add(wall)
    frame = renderer.render(CAMERA, depth=True)
    for layer in (frame.rgba, frame.expected_depth, frame.median_depth):
        view = torch.from_dlpack(layer)
        assert (view.device.type, view.data_ptr()) == ("cuda", torch.from_dlpack(layer).data_ptr())
        assert_array_equal(view.cpu().numpy(), layer.numpy())

    larger = trine.Camera(width=900, height=7, fx=20)
    with pytest.raises(trine.InputError, match="a DLPack view still lives"):
        renderer.render(larger)
    del view
    assert torch.from_dlpack(renderer.render(larger).rgba).shape == (7, 900, 4)


@pytest.mark.parametrize("stalled", [0, 1], ids=["we are slow", "they are slow"])
def test_frames_and_their_readers_take_turns(torch, wall, streams, stalled):
    renderer = trine.Renderer(backend="cuda", stream=streams[0].cuda_stream)
    renderer.add(wall)
    with torch.cuda.stream(streams[1]):
        rgba, kept = torch.from_dlpack(renderer.render(CAMERA).rgba), torch.empty(7, 9, 4, device="cuda")
        for red in PUSHES:
            stall(torch, streams[stalled])
            renderer.render(CAMERA, background=(red, 0, 0))
            kept.copy_(rgba)
            renderer.render(CAMERA)
            assert_allclose(kept.cpu().numpy()[..., 0], 0.3 + 0.4 * red, rtol=1e-3)


@pytest.mark.parametrize("stalled", [0, 1], ids=["we are slow", "they are slow"])
def test_cameras_and_a_policy_take_turns(torch, slider, streams, stalled):
    d = mjw.make_data(slider, WORLDS, backend="cuda", stream=streams[0].cuda_stream)
    lens = trine.look_at((-1, 0, 0), (0, 0, 0), width=9, height=7, up=(0, 0, 1))
    cameras = trine.Cameras(d, trine.Scenery([trine.BodyCamera(lens)]))
    with torch.cuda.stream(streams[1]):
        images = cameras.render()[""]
        rgba, depth, segments = (torch.from_dlpack(each) for each in (images.rgba, images.depth, images.segmentation))
        assert (rgba.dtype, segments.dtype, rgba.shape) == (torch.uint8, torch.int32, (WORLDS, 7, 9, 4))
        qpos = torch.from_dlpack(d.qpos)
        for push in PUSHES:
            stall(torch, streams[stalled])
            qpos.fill_(push)
            cameras.render()
            assert_allclose(depth[:, 3, 4].cpu().numpy(), push + 0.9, rtol=1e-5)


def test_jax_reads_our_memory_after_our_steps(jax, torch, slider):
    m, d = make(slider)
    for push in PUSHES:
        d.ctrl.assign(np.full((WORLDS, 1), push))
        stall(torch, torch.cuda.default_stream())
        mjw.step(m, d)
        qvel = jax.dlpack.from_dlpack(d.qvel)
        assert_speed_after(push, np.asarray(qvel + 0))
        assert qvel.unsafe_buffer_pointer() == torch.from_dlpack(d.qvel).data_ptr()


def test_jax_reads_a_frame_after_it_is_drawn(jax, torch, wall):
    renderer = trine.Renderer(backend="cuda")
    renderer.add(wall)
    for red in PUSHES:
        stall(torch, torch.cuda.default_stream())
        rgba = jax.dlpack.from_dlpack(renderer.render(CAMERA, background=(red, 0, 0)).rgba)
        assert_allclose(np.asarray(rgba + 0)[..., 0], 0.3 + 0.4 * red, rtol=1e-3)


def test_assign_waits_for_jax(jax, slider):
    @jax.jit
    def slowly(push):
        matrix = jax.numpy.full((4096, 4096), push)
        matrix = jax.lax.fori_loop(0, 100, lambda _, x: jax.numpy.tanh(x @ x), matrix)  # all ones
        return push * matrix[:WORLDS, :1]

    m, d = make(slider)
    for push in PUSHES:
        d.ctrl.assign(slowly(float(push)))
        mjw.step(m, d)
        assert_speed_after(push, d.qvel.numpy())


def test_a_jax_policy_closes_the_loop(jax, slider):
    policy = jax.jit(lambda qvel: 50 * (1 - qvel))
    m, d = make(slider)
    for _ in range(5):
        d.ctrl.assign(policy(jax.dlpack.from_dlpack(d.qvel)))
        mjw.step(m, d)
    assert_allclose(d.qvel.numpy(), 1 - 0.5**5, rtol=1e-5)


def ball():
    return trine.Splats([[0, 0, 2]], [[0.05] * 3], [[1, 0, 0, 0]], [0.9], np.ones((1, 1, 3)))


def test_a_generators_tensors_are_read_after_their_streams_work(torch, streams):
    ours, theirs = streams
    renderer = trine.Renderer(backend="cuda", stream=ours.cuda_stream)
    target = renderer.splats(renderer.add(ball()))
    means = torch.tensor([[0.0, 0, 2]], device="cuda")
    torch.cuda.synchronize()
    for push in PUSHES:
        stall(torch, theirs)
        with torch.cuda.stream(theirs):
            means[:, 0] += 0.1
            target.update(means=means)
        assert renderer.render(CAMERA).rgba.numpy()[3, :, 3].argmax() == 4 + push
    with pytest.raises(trine.InputError, match="means must be float32"):
        target.update(means=means.double())


def test_a_generator_in_jax_makes_all_its_splats(jax):
    def generate(time, camera, splats):
        arrays = {name: jax.numpy.asarray(getattr(ball(), name)) for name in ("scales", "rotations", "opacities")}
        splats.update(means=jax.numpy.array([[time, 0, 2]]), harmonics=jax.numpy.ones((1, 4, 3)), **arrays)

    renderer = trine.Renderer(backend="cuda")
    renderer.add(generate)
    assert renderer.render(CAMERA, time=-0.2).rgba.numpy()[3, :, 3].argmax() == 2


@workshop.with_our_mujoco
def test_a_cuda_graph_replays_every_call_that_only_queues_work(torch):
    model, stream = workshop.load(), torch.cuda.Stream()
    results = []
    for captures in (False, True):
        m = mjw.put_model(model, {"body_mass": WORLDS})
        d, rc = (
            mjw.make_data(model, WORLDS, backend="cuda", stream=stream.cuda_stream),
            mjw.create_render_context(model, WORLDS, (8, 8)),
        )
        with torch.cuda.stream(stream):
            masses, reset = torch.from_dlpack(m.body_mass), torch.zeros(WORLDS, dtype=torch.bool, device="cuda")
            origins, down = torch.tensor([[[1.0, 0, 1]]], device="cuda"), torch.tensor([[[0.0, 0, -1]]], device="cuda")
            dist, geom = torch.zeros(WORLDS, 1, device="cuda"), torch.zeros(WORLDS, 1, dtype=torch.int32, device="cuda")
            normal, depth = torch.zeros(WORLDS, 1, 3, device="cuda"), torch.zeros(WORLDS, 8, 8, device="cuda")

        def calls(
            m=m, d=d, rc=rc, reset=reset, rays=(origins, down, None, True, None, dist, geom, normal), depth=depth
        ):
            mjw.reset_data(m, d, reset)
            mjw.set_const(m, d)
            mjw.step(m, d)
            mjw.forward(m, d)
            mjw.rays(m, d, *rays)
            mjw.render(m, d, rc)
            mjw.get_depth(rc, 1, 10, depth)

        graph = torch.cuda.CUDAGraph()
        with torch.cuda.stream(stream):
            calls()
            if captures:
                with torch.cuda.graph(graph, stream=stream):
                    calls()
            for step in range(20):
                masses[step] *= 2
                reset[:] = torch.arange(WORLDS, device="cuda") == step
                graph.replay() if captures else calls()
            results.append([d.qpos.numpy(), d.time.numpy(), m.dof_invweight0.numpy(), dist.cpu(), depth.cpu()])
    for direct, replayed in zip(*results, strict=True):
        assert_array_equal(replayed, direct)
    assert len(np.unique(results[1][1])) == 21
