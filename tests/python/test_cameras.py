"""Cameras on the worlds of a trine.mujoco.Data."""

import gc

import mujoco
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import trine
import trine.mujoco as mjw

CART = """<mujoco>
  <asset>
    <texture name="red" type="cube" builtin="flat" rgb1="1 0 0" rgb2="1 0 0" width="4" height="4"/>
    <material name="red" texture="red" specular="0"/>
  </asset>
  <worldbody>
    <camera name="ahead" pos="-2 0 0" xyaxes="0 -1 0 0 0 1" resolution="9 7"/>
    <body name="cart"><joint type="slide" axis="1 0 0"/><geom name="ball" size="0.5" material="red"/></body>
  </worldbody>
</mujoco>"""


@pytest.fixture
def cart():
    return mujoco.MjModel.from_xml_string(CART)


def test_each_world_is_seen_in_its_present_state(cart, backend):
    d = mjw.make_data(cart, 3, backend=backend)
    cameras = trine.Cameras(d)
    d.qpos.assign([[0], [1], [2]])
    images = cameras.render()["ahead"]
    assert (images.camera.width, images.rgba.shape, images.depth.shape) == (9, (3, 7, 9, 4), (3, 7, 9))
    assert_allclose(images.depth.numpy()[:, 3, 4], [1.5, 2.5, 3.5], rtol=1e-6)
    assert_allclose(images.rgba.numpy()[:, 3, 4], [[127.5, 0, 0, 255]] * 3, atol=0.5)  # the headlight gives 0.1 + 0.4
    assert images.segmentation.numpy()[0, 3, [0, 4]].tolist() == [-1, 0]


def test_splats_ride_on_a_body_and_follow_the_geoms_in_segmentation(cart, backend, wall):
    d = mjw.make_data(cart, 2, backend=backend)
    d.qpos.assign([[0], [1]])
    splats = trine.BodySplats(wall, "cart", position=(-2, 0, 0), rotation=(1, 0, 1, 0), scale=0.5)
    look = trine.Look(hidden=["ball"], background=(0, 0, 1))
    images = trine.Cameras(d, trine.Scenery([trine.ModelCamera("ahead", 1, 1)], [splats], look)).render()["ahead"]
    assert_allclose(images.depth.numpy().ravel(), [1, 2], rtol=1e-5)
    assert images.segmentation.numpy().ravel().tolist() == [cart.ngeom] * 2
    assert_allclose(images.rgba.numpy()[0, 0, 0] / 255, [0.3, 0.3, 0.7, 0.6], atol=0.005)


def test_views_share_memory_and_keep_it_alive(cart):
    d = mjw.make_data(cart, 2, backend="cpu")
    cameras = trine.Cameras(d)
    images = cameras.render()["ahead"]
    views = [np.from_dlpack(image) for image in (images.rgba, images.depth, images.segmentation)]
    assert [view.dtype for view in views] == [np.uint8, np.float32, np.int32]
    d.qpos.assign([[1], [2]])
    cameras.render()
    wanted = images.depth.numpy()
    del d, cameras, images
    gc.collect()
    assert_array_equal(views[1], wanted)
    assert_allclose(views[1][:, 3, 4], [2.5, 3.5], rtol=1e-6)


def test_a_scene_loads_as_members_that_can_be_edited(assets):
    scene = trine.load_scene(assets / "garden.toml")
    assert (scene.model_file, scene.keyframe) == (assets / "strider.xml", "stand")
    chase, bonsai = scene.scenery.cameras[0], scene.scenery.splats[0]
    assert (chase.camera.name, chase.body, chase.turns, bonsai.name) == ("chase", "trunk", False, "bonsai")
    assert_allclose(bonsai.rotation, np.array([1, -1, 0, 0]) / np.sqrt(2), atol=1e-6)

    mjm = mujoco.MjModel.from_xml_path(str(scene.model_file))
    d = mjw.make_data(mjm, backend="cpu")
    assert mjm.ngeom in trine.Cameras(d, scene.scenery).render()["chase"].segmentation.numpy()
    bonsai.position = (0, -9, 0)
    assert mjm.ngeom not in trine.Cameras(d, scene.scenery).render()["chase"].segmentation.numpy()


@pytest.mark.parametrize(
    ("scenery", "error", "cause"),
    [
        (trine.Scenery([trine.ModelCamera("behind")]), trine.InputError, "no camera 'behind'; it has ahead"),
        (trine.Scenery([trine.ModelCamera("ahead", 1.5, 2)]), trine.InputError, "width must be"),
        (trine.Scenery([trine.ModelCamera("ahead")] * 2), trine.InputError, "two cameras are named 'ahead'"),
        (trine.Scenery(["ahead"]), TypeError, "ModelCamera or a BodyCamera"),
        (trine.Scenery(look=trine.Look(groups="all")), trine.InputError, "groups must be a list of integers"),
        ("garden.toml", TypeError, "scenery must be a Scenery"),
    ],
)
def test_bad_scenery_is_refused_by_name(cart, scenery, error, cause):
    with pytest.raises(error, match=cause):
        trine.Cameras(mjw.make_data(cart, backend="cpu"), scenery)


def test_each_world_has_its_own_tint_and_splats(cart, backend, wall):
    d = mjw.make_data(cart, 3, backend=backend)
    splats = trine.BodySplats(wall, visible=[True, True, False], tint=[(1, 1, 1), (1, 0, 0)])
    cameras = trine.Cameras(d, trine.Scenery([trine.ModelCamera("ahead", 1, 1)], [splats], trine.Look(groups=[])))
    colours = cameras.render()["ahead"].rgba
    assert_allclose(colours.numpy()[:, 0, 0, :3] / 255, [[0.3, 0.3, 0.3], [0.3, 0, 0], [0, 0, 0]], atol=0.005)
    cameras.set_looks(0, exposure=2.2)
    cameras.render()
    assert_allclose(colours.numpy()[:, 0, 0, :3] / 255, np.full((3, 3), 0.6), atol=0.005)

    normals = trine.Cameras(d, trine.Scenery([trine.ModelCamera("ahead", 1, 1)], [splats], trine.Look(normals=True)))
    normals.set_looks(0, exposure=2.2)
    with pytest.raises(trine.InputError, match="no set of splats 1 among 1"):
        normals.set_looks(1, exposure=2.2)


def test_a_scenes_model_has_the_collider_of_its_splats(tmp_path, monkeypatch, backend):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    means = np.c_[np.mgrid[-1:1:0.05, -1:1:0.05].reshape(2, -1).T, np.full(1600, -2)]
    each = [np.tile(row, (1600, 1)) for row in ([0.04, 0.04, 1e-4], [1, 0, 0, 0])]
    floor = trine.Splats(means, *each, np.full(1600, 0.95), np.zeros((1600, 1, 3)))
    vertices, triangles = trine.make_collider(floor, voxel=0.1, backend=backend)
    corners = vertices[triangles.ravel()]
    assert_allclose(corners[np.abs(corners[:, :2]).max(axis=1) < 0.6, 2], -2, atol=0.005)

    trine.save_splats(floor, tmp_path / "floor.ply")
    (tmp_path / "ball.xml").write_text(CART.replace('axis="1 0 0"', 'axis="0 0 1"'))
    (tmp_path / "scene.toml").write_text(
        'model = "ball.xml"\nsplats.floor = {file = "floor.ply", collide = true, voxel = 0.1}'
    )
    model = trine.load_scene(tmp_path / "scene.toml", backend=backend).model
    m, d = mjw.put_model(model), mjw.make_data(model, backend=backend)
    for _ in range(600):
        mjw.step(m, d)
    assert_allclose(d.qpos.numpy(), -1.5, atol=0.005)
