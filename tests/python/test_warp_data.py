"""Every data field, sensor and query against MuJoCo, with worlds that differ."""

import mujoco
import numpy as np
import pytest
import workshop
from numpy.testing import assert_allclose, assert_array_equal
from workshop import assert_close

import trine
import trine.mujoco as mjw
from trine import _missing

pytestmark = workshop.with_our_mujoco
WORLDS = 3


@pytest.fixture
def scene(backend, random):
    model = workshop.load()
    references = [workshop.forward(model, workshop.random_state(model, random)) for _ in range(WORLDS)]
    m, d = workshop.worlds_at(model, references, backend)
    mjw.forward(m, d)
    return model, references, m, d


@pytest.mark.parametrize("cone", ["mjCONE_PYRAMIDAL", "mjCONE_ELLIPTIC"])
@pytest.mark.parametrize("integrator", ["mjINT_EULER", "mjINT_IMPLICITFAST", "mjINT_IMPLICIT"])
def test_a_step_gives_mujocos_outputs_and_state(backend, random, cone, integrator):
    model = workshop.load()
    model.opt.cone, model.opt.integrator = getattr(mujoco.mjtCone, cone), getattr(mujoco.mjtIntegrator, integrator)
    m, d = mjw.put_model(model), mjw.make_data(model, WORLDS, backend=backend)
    for name in workshop.OUTPUTS:
        getattr(d, name)
    references = [workshop.forward(model, workshop.random_state(model, random)) for _ in range(WORLDS)]
    workshop.put_states(d, references)
    mjw.step(m, d)
    workshop.assert_same_outputs(model, d, references)
    for reference in references:
        mujoco.mj_step(model, reference)
    for name in ("qpos", "qvel", "act"):
        assert_close(getattr(d, name).numpy(), [getattr(reference, name) for reference in references], name)


def test_an_output_is_right_at_its_first_use(scene):
    model, references, _, d = scene
    workshop.assert_same_outputs(model, d, references)
    assert (d.xmat.shape, d.xmat.numpy().shape) == ((WORLDS, model.nbody), (WORLDS, model.nbody, 3, 3))


def test_kinematics_places_the_frames(scene, random):
    model, _, m, d = scene
    names = ("xpos", "xmat", "site_xpos", "geom_xmat", "cam_xmat", "subtree_com")
    arrays = [getattr(d, name) for name in names]
    references = [workshop.forward(model, workshop.random_state(model, random)) for _ in range(WORLDS)]
    workshop.put_states(d, references)
    mjw.kinematics(m, d)
    for name, array in zip(names, arrays, strict=True):
        assert_close(array.numpy(), [getattr(reference, name) for reference in references], name, 1e-5)


def test_the_contact_list_has_mujocos_contacts_and_forces(scene):
    model, references, m, d = scene
    count = d.nacon.numpy()[0]
    assert count == sum(reference.ncon for reference in references)
    ours = {
        name: getattr(d.contact, name).numpy()[:count]
        for name in ("worldid", "geom", "dim", "dist", "pos", "frame", "friction", "includemargin")
    }
    local, turned = np.empty((2, count, 6), np.float32)
    mjw.contact_force(m, d, np.arange(count), False, local)
    mjw.contact_force(m, d, np.arange(count), True, turned)
    for world, reference in enumerate(references):
        for index, contact in enumerate(reference.contact):
            row = np.argmin(np.linalg.norm(ours["pos"] - contact.pos, axis=1) + (ours["worldid"] != world))
            for name in ours.keys() - {"worldid"}:
                assert_close(ours[name][row], getattr(contact, name), name)
            wrench = np.empty(6)
            mujoco.mj_contactForce(model, reference, index, wrench)
            assert_close(local[row], wrench, "force", 1e-3)
            assert_close(turned[row], wrench.reshape(2, 3) @ contact.frame.reshape(3, 3), "force in world axes", 1e-3)


def test_jac_is_mujocos(scene, random):
    model, references, m, d = scene
    points, bodies = random.uniform(-1, 1, (WORLDS, 3)), [model.body(name).id for name in ("hand", "crate", "handle")]
    ours, theirs = np.ones((2, WORLDS, 3, model.nv), np.float32), np.empty((2, WORLDS, 3, model.nv))
    mjw.jac(m, d, ours[0], None, points, bodies)
    mjw.jac(m, d, None, ours[1], points, bodies)
    for world, reference in enumerate(references):
        mujoco.mj_jac(model, reference, theirs[0, world], theirs[1, world], points[world], bodies[world])
    assert_allclose(ours, theirs, atol=1e-5)


@pytest.mark.parametrize(("groups", "static"), [(None, True), ([1, 0, 1, 0, 0, 0], True), ([-1] * 6, False)])
def test_rays_hit_what_mujocos_do(scene, random, groups, static):
    model, references, m, d = scene
    count = 200
    targets = references[0].geom_xpos[random.integers(model.ngeom, size=count)] + random.normal(0, 0.04, (count, 3))
    origins = (targets + random.normal(0, 0.5, (WORLDS, count, 3)) + [0, 0, 1]).astype(np.float32)
    directions, excluded = (targets - origins).astype(np.float32), random.integers(-1, model.nbody, count)
    dist, geom, normal = (
        np.empty((WORLDS, count), np.float32),
        np.empty((WORLDS, count), np.int32),
        np.empty_like(origins),
    )
    mjw.rays(m, d, origins, directions, groups, static, excluded, dist, geom, normal)

    flags = None if groups is None or groups[0] < 0 else np.array(groups, np.uint8)
    for world, ray in np.ndindex(WORLDS, count):
        hit, facing = np.empty(1, np.int32), np.zeros(3)
        arguments = (
            origins[world, ray].astype(float),
            directions[world, ray].astype(float),
            flags,
            static,
            excluded[ray],
        )
        distance = mujoco.mj_ray(model, references[world], *arguments, hit, facing)
        assert (geom[world, ray], dist[world, ray]) == (hit[0], pytest.approx(distance, rel=1e-4, abs=1e-4))
        assert_allclose(normal[world, ray], facing, atol=2e-3)
    assert len(np.unique(geom)) > 7

    one = mjw.ray(m, d, origins[:, :1], directions[:, :1], groups, static, excluded[0])
    assert_array_equal(one[0].numpy(), dist[:, :1])


@pytest.mark.parametrize("signature", [mjw.State.FULLPHYSICS, mjw.State.USER, mjw.State.QVEL | mjw.State.WARMSTART])
def test_states_are_laid_out_as_mujocos(scene, random, signature):
    model, references, m, d = scene
    size = mujoco.mj_stateSize(model, signature)
    before, after = np.empty((2, WORLDS, size), np.float32)
    given = random.integers(0, 2, (WORLDS, size)).astype(np.float32)
    mjw.get_state(m, d, before, signature)
    mjw.set_state(m, d, given, signature, [True, False, True])
    mjw.get_state(m, d, after, signature)
    assert_array_equal(after, [given[0], before[1], given[2]])
    for world in (0, 2):
        mujoco.mj_setState(model, references[world], given[world].astype(float), signature)
    for name in workshop.INPUTS:
        assert_array_equal(getattr(d, name).numpy(), [getattr(reference, name) for reference in references], name)


def test_a_state_with_its_warm_start_continues_to_the_bit(scene):
    model, _, m, d = scene
    mjw.step(m, d)
    state = np.empty((WORLDS, mujoco.mj_stateSize(model, mjw.State.INTEGRATION)), np.float32)
    mjw.get_state(m, d, state, mjw.State.INTEGRATION)
    other = mjw.make_data(model, WORLDS, backend=d.backend)
    mjw.set_state(m, other, state, mjw.State.INTEGRATION)
    for each in (d, other):
        mjw.step(m, each)
    assert_array_equal(other.qvel, d.qvel)


def test_keyframes_are_chosen_for_each_world(scene):
    model, references, m, d = scene
    mjw.reset_data_keyframe(m, d, [1, -1, 0])
    mujoco.mj_resetDataKeyframe(model, references[0], 1)
    mujoco.mj_resetDataKeyframe(model, references[2], 0)
    for name in ("time", *workshop.INPUTS):
        assert_close(getattr(d, name).numpy(), [getattr(reference, name) for reference in references], name, 1e-7)
    mjw.reset_data_keyframe(m, d, 1)
    assert d.time.numpy().tolist() == [3] * WORLDS
    with pytest.raises(trine.InputError, match="no keyframe 2 among 2"):
        mjw.reset_data_keyframe(m, d, 2)


@pytest.mark.parametrize(
    "actuator",
    [
        '<pid joint="j" kp="2" kv=".1"/>',
        '<pid joint="j" kp="2" ki="5" kv=".1" imax=".02"/>',
        '<pid joint="j" kp="2" slewmax="3" forcerange="-.4 .4"/>',
        '<dcmotor joint="j" motorconst=".1" resistance="2"/>',
        '<dcmotor joint="j" motorconst=".1" resistance="2" inductance=".01" saturation=".03" cogging=".005 6 .1"/>',
        '<dcmotor joint="j" motorconst=".1" resistance="2" thermal="5 .1 0 .004 25 30" lugre="100 .5 .01 .015 .1"/>',
    ],
)
@pytest.mark.parametrize("integrator", ["Euler", "implicitfast"])
def test_controllers_follow_mujocos(backend, random, actuator, integrator):
    model = mujoco.MjModel.from_xml_string(f"""<mujoco><option integrator="{integrator}"/><worldbody><body>
        <joint name="j" axis="0 1 0"/><geom size=".05" pos=".01 0 0"/></body></worldbody>
        <actuator>{actuator}</actuator></mujoco>""")
    references = [mujoco.MjData(model) for _ in range(WORLDS)]
    m, d = mjw.put_model(model), mjw.make_data(model, WORLDS, backend=backend)
    for _ in range(4):
        controls = random.uniform(-1, 1, (WORLDS, model.nu))
        d.ctrl.assign(controls)
        for reference, control in zip(references, controls, strict=True):
            reference.ctrl = control
            mujoco.mj_step(model, reference, 25)
        for _ in range(25):
            mjw.step(m, d)
        for name in ("qpos", "qvel", "act"):
            assert_close(getattr(d, name).numpy(), [getattr(reference, name) for reference in references], name)


def test_a_calls_arrays_are_checked(scene):
    model, _, m, d = scene
    for wrong, message in [
        (np.empty((WORLDS, 2), np.float32), "must have shape"),
        (np.empty((WORLDS, 1)), "must be float32"),
        (np.empty((WORLDS, 2), np.float32)[:, :1], "must be contiguous"),
    ]:
        with pytest.raises(trine.InputError, match=message):
            mjw.get_state(m, d, wrong, mjw.State.TIME)
    with pytest.raises(TypeError, match="can be written"):
        mjw.get_state(m, d, [[0.0]] * WORLDS, mjw.State.TIME)


def test_each_missing_name_says_so_and_is_in_the_manual(scene, assets):
    _, _, _, d = scene
    manual = (assets.parent / "docs" / "warp.md").read_text()
    for owner, names in ((mjw, _missing.CALLS), (d, _missing.DATA), (d.contact, _missing.CONTACT)):
        for name in names:
            with pytest.raises(AttributeError, match=f"has '{name}', and Trine's lacks it"):
                getattr(owner, name)
            assert f"`{name}`" in manual
