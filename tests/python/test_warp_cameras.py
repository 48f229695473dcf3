"""The render context's calls, and the model fields that only cameras see."""

import copy

import mujoco
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import trine
import trine.mujoco as mjw

STUDIO = """<mujoco>
  <asset>
    <texture name="check" type="2d" builtin="checker" rgb1="1 0 0" rgb2="0 0 1" width="16" height="16"/>
    <texture name="stripes" type="2d" builtin="gradient" rgb1="0 1 0" rgb2="1 1 1" width="16" height="16"/>
    <material name="tiles" texture="check" texrepeat="3 3"/>
    <material name="paint" rgba=".9 .8 .2 1" emission=".2" specular=".9" shininess=".3"/>
    <mesh name="low" vertex="-.2 -.2 0  .2 -.2 0  0 .2 0  0 0 .2"/>
    <mesh name="tall" vertex="-.1 -.1 0  .1 -.1 0  0 .1 0  0 0 .7"/>
  </asset>
  <worldbody>
    <light pos=".3 -.5 1.5" dir="-.2 .3 -1" cutoff="30" exponent="5" ambient=".1 .1 .1"
           attenuation=".5 .1 .1" specular="1 1 1"/>
    <camera name="plain" pos="0 -1.5 1" euler="60 0 0"/>
    <camera name="sensor" pos="0 -1.5 1" euler="60 0 0" resolution="40 30"
            sensorsize=".04 .03" focal=".03 .03" principal=".003 .002"/>
    <geom type="plane" size="1 1 1" material="tiles"/>
    <geom size=".2" pos="-.4 0 .2" material="paint"/>
    <geom name="mesh" type="mesh" mesh="low" pos=".4 0 0" rgba="0 1 1 1"/>
    <geom type="box" size=".1 .1 .1" pos="0 .5 .3" rgba="1 0 1 0"/>
    <body pos="0 -.3 .2"><joint type="slide" axis="1 0 0"/><geom type="capsule" size=".05 .1" rgba="1 1 1 1"/></body>
  </worldbody>
</mujoco>"""
WIDTH, HEIGHT = 48, 24


def pictures(m, d, rc):
    """rgb, depth and segmentation, each (camera, world, y, x, ...)."""
    mjw.refit_bvh(m, d, rc)
    mjw.render(m, d, rc)
    shape = (rc.nrender, d.nworld, HEIGHT, WIDTH)
    rgb, depth, seg = np.empty((*shape, 3), np.float32), np.empty(shape, np.float32), np.empty((*shape, 2), np.int32)
    for camera in range(rc.nrender):
        mjw.get_rgb(rc, camera, rgb[camera])
        mjw.get_depth(rc, camera, 10, depth[camera])
        mjw.get_segmentation(rc, camera, seg[camera])
    return rgb, 10 * depth, seg


def studio(model, worlds, backend, **options):
    context = mjw.create_render_context(model, worlds, (WIDTH, HEIGHT), **options)
    return mjw.put_model(model), mjw.make_data(model, worlds, backend=backend), context


def test_depth_and_segmentation_are_those_of_mujocos_rays_through_a_cropped_sensor(backend):
    model = mujoco.MjModel.from_xml_string(STUDIO)
    m, d, rc = studio(model, 2, backend, cam_active=[False, True])
    d.qpos.assign([[0], [0.2]])
    rgb, depth, seg = (image[0, 1] for image in pictures(m, d, rc))

    data = mujoco.MjData(model)
    data.qpos = 0.2
    mujoco.mj_forward(model, data)
    pitch, hit = 0.04 / WIDTH, np.empty(1, np.int32)  # the picture is wider than the sensor, and so loses rows
    for y, x in np.ndindex(HEIGHT, WIDTH):
        on_sensor = np.array([(x + 0.5 - WIDTH / 2) * pitch + 0.003, (HEIGHT / 2 - y - 0.5) * pitch - 0.002, -0.03])
        direction = data.cam_xmat[1].reshape(3, 3) @ on_sensor / 0.03
        distance = mujoco.mj_ray(model, data, data.cam_xpos[1], direction, None, True, -1, hit)
        assert depth[y, x] == pytest.approx(max(distance, 0), abs=1e-4)
        assert seg[y, x].tolist() == [hit[0], mujoco.mjtObj.mjOBJ_GEOM if hit[0] >= 0 else -1]
    assert set(seg[..., 0].flat) == {-1, 0, 1, 2, 4}
    assert_allclose(rgb[0, 0], [0.1, 0.1, 0.2], atol=0.003)


def scaled(values):
    return 0.6 * values + 0.1


def turned(quaternions):
    moved = quaternions + [0, 0.05, 0.1, 0]
    return moved / np.linalg.norm(moved, axis=1, keepdims=True)


CHANGES = {
    "geom_rgba": lambda rgba: np.where(np.arange(5)[:, None] == 4, 0, [0.2, 0.9, 0.4, 1]),
    "geom_matid": lambda ids: ids[::-1],
    "geom_dataid": lambda ids: np.where(ids >= 0, 1, ids),
    "geom_size": lambda sizes: sizes * [[1], [1.3], [1], [1], [0.7]],
    "geom_pos": scaled,
    "geom_quat": turned,
    "cam_quat": turned,
    "cam_intrinsic": lambda lengths: 0.7 * lengths,
    "mat_texid": lambda ids: np.where(ids >= 0, 1, ids),
    "light_dir": lambda way: way[:, [1, 0, 2]],
    "light_ambient": lambda colour: 3 * colour,
} | dict.fromkeys(
    [
        "cam_pos",
        "cam_fovy",
        "light_pos",
        "light_diffuse",
        "light_specular",
        "light_attenuation",
        "light_cutoff",
        "light_exponent",
        "mat_rgba",
        "mat_emission",
        "mat_specular",
        "mat_shininess",
        "mat_texrepeat",
    ],
    scaled,
)


@pytest.mark.parametrize("name", CHANGES)
def test_a_world_looks_like_a_model_that_has_its_values(backend, name):
    nominal = mujoco.MjModel.from_xml_string(STUDIO)
    changed = copy.copy(nominal)
    getattr(changed, name)[:] = CHANGES[name](getattr(nominal, name))
    expected = [pictures(*studio(model, 1, backend, use_shadows=True)) for model in (nominal, changed)]
    assert np.abs(expected[0][0] - expected[1][0]).max() > 0.02

    m, d, rc = studio(nominal, 2, backend, use_shadows=True)
    mjw.render(m, d, rc)  # so that the cameras meet the change after they were made
    setattr(m, name, [getattr(nominal, name), getattr(changed, name)])
    rgb, depth, seg = pictures(m, d, rc)
    for world, images in enumerate(expected):
        assert_allclose(rgb[:, world], images[0][:, 0], atol=0.005)
        assert_allclose(depth[:, world], images[1][:, 0], atol=1e-4)
        assert_array_equal(seg[:, world], images[2][:, 0])


def test_a_geom_without_a_mesh_is_not_drawn(backend):
    model = mujoco.MjModel.from_xml_string(STUDIO)
    m, d, rc = studio(model, 2, backend)
    m.geom_dataid = [model.geom_dataid, [-1] * model.ngeom]
    geoms = pictures(m, d, rc)[2][0, ..., 0]
    assert [model.geom("mesh").id in world for world in geoms] == [True, False]


def test_what_the_cameras_lack_is_refused():
    model = mujoco.MjModel.from_xml_string(STUDIO)
    with pytest.raises(trine.InputError, match="lacks enable_specular=False"):
        mjw.create_render_context(model, enable_specular=False)
    with pytest.raises(trine.InputError, match="call render first"):
        mjw.get_rgb(mjw.create_render_context(model), 0, np.empty(0))
