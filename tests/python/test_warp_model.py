"""Every model field against MuJoCo, with values that differ between worlds."""

import copy

import mujoco
import numpy as np
import pytest
import workshop
from numpy.testing import assert_allclose, assert_array_equal
from workshop import assert_close

import trine
import trine.mujoco as mjw
from trine.lib import _core

pytestmark = workshop.with_our_mujoco

FIELDS = list(_core.ModelField.__members__)
CONSTANTS = FIELDS[FIELDS.index("body_subtreemass") :]
# test_warp_cameras.py has these.
LOOKS = [name for name in FIELDS if name.startswith("mat_") or name.endswith(("rgba", "matid"))]
LOOKS += [f"light_{name}" for name in ("ambient", "diffuse", "specular", "attenuation", "cutoff", "exponent")]
PHYSICAL = [name for name in FIELDS if name not in (*LOOKS, *CONSTANTS, "tolerance")]


def owner(model, name):
    return model.opt if _core.field_info(_core.ModelField[name]).rows == "1" else model


def varied(nominal, name, random):
    """A copy of the model with other values of one field, whose geoms still touch as they did."""
    model = copy.copy(nominal)
    model.body_sameframe[:] = model.geom_sameframe[:] = model.site_sameframe[:] = 0
    values = np.array(getattr(owner(model, name), name), float)
    if name == "geom_dataid":
        values[model.geom("chock").id] = model.mesh("spike").id
    elif name.endswith("quat"):
        values += random.normal(0, 0.003, values.shape)
        values /= np.linalg.norm(values, axis=1, keepdims=True)
    elif name.endswith("pos"):
        values += random.normal(0, 0.0007, values.shape)
    elif name == "light_dir":
        values += random.normal(0, 0.1, values.shape)
    elif name in ("qpos0", "qpos_spring"):
        values[:3] += random.normal(0, 0.05, 3)
    elif name == "geom_size":
        values[model.geom_type != mujoco.mjtGeom.mjGEOM_HFIELD] *= random.uniform(1.02, 1.04)
    else:
        values *= random.uniform(0.6, 0.8)
    if name.startswith("body_"):
        values[0] = getattr(nominal, name)[0]
    setattr(owner(model, name), name, values if values.ndim else float(values))
    model.opt.disableflags |= mujoco.mjtDisableBit.mjDSBL_MIDPHASE  # its boxes are those of the old geoms
    model.geom_rbound *= 2
    return model


@pytest.mark.parametrize("name", PHYSICAL)
def test_a_field_acts_in_its_own_world_as_in_mujoco(backend, random, name):
    nominal = workshop.load()
    models = [nominal, varied(nominal, name, random), varied(nominal, name, random)]
    states = [workshop.random_state(nominal, random) for _ in models]
    m, d = workshop.worlds_at(nominal, states, backend)
    array = getattr(owner(m, name), name)
    array.assign(np.reshape([getattr(owner(model, name), name) for model in models], (3, *array.numpy().shape[1:])))
    mjw.set_const(m, d)
    mjw.forward(m, d)

    unvaried = workshop.forward(nominal, copy.copy(states[1]))
    for model, state in zip(models, states, strict=True):
        mujoco.mj_setConst(model, mujoco.MjData(model))
        workshop.forward(model, state)
    assert any(
        np.abs(getattr(unvaried, output) - getattr(states[1], output)).max() > 5e-4 for output in workshop.OUTPUTS
    )
    for constant in CONSTANTS:
        assert_close(getattr(m, constant).numpy(), [getattr(model, constant) for model in models], constant)
    workshop.assert_same_outputs(nominal, d, states)


def test_a_loose_tolerance_stops_the_solver_early_in_its_own_world(backend, random):
    model = workshop.load()
    state = workshop.forward(model, workshop.random_state(model, random))
    m, d = workshop.worlds_at(model, [state, state], backend)
    m.opt.tolerance = [1e-10, 1e3]
    mjw.forward(m, d)
    tight, loose = np.abs(d.qacc.numpy() - state.qacc).max(axis=1)
    assert loose > 100 * tight


def test_parameters_take_every_field(backend):
    model = workshop.load()
    m = mjw.put_model(model, batch_sizes=dict.fromkeys(FIELDS, 2))
    values = {name: getattr(owner(m, name), name).numpy() for name in FIELDS}
    plain, d = mjw.make_data(model, 2, backend=backend), mjw.make_data(model, 2, backend=backend, parameters=values)
    for each in (plain, d):
        mjw.step(mjw.put_model(model), each)
    assert_close(d.qvel.numpy(), plain.qvel.numpy(), "qvel", 1e-5)


def test_a_view_is_read_anew_by_every_step(slider):
    m, d = mjw.put_model(slider, {"body_mass": 2}), mjw.make_data(slider, 2, backend="cpu")
    masses = np.from_dlpack(m.body_mass)
    for mass in (2, 5):
        masses[1, 1] = mass
        mjw.reset_data(m, d)
        d.ctrl.assign([[10], [10]])
        mjw.step(m, d)
        assert_allclose(d.qvel.numpy()[:, 0], [0.1, 0.1 / mass], rtol=1e-6)


def test_a_reset_goes_to_each_worlds_own_qpos0(slider, backend):
    m, d = mjw.put_model(slider), mjw.make_data(slider, 2, backend=backend)
    m.qpos0 = [[1], [2]]
    mjw.reset_data(m, d)
    assert_array_equal(d.qpos, [[1], [2]])


def test_the_rest_of_the_model_is_readable_and_fixed():
    model = workshop.load()
    m = mjw.put_model(model)
    assert_array_equal(m.site_bodyid.numpy(), model.site_bodyid)
    assert (m.nv, m.opt.iterations, m.jnt_range.shape) == (model.nv, model.opt.iterations, (1, model.njnt))
    assert m.opt.timestep.numpy() == pytest.approx([0.002])
    with pytest.raises(trine.InputError, match="cannot change"):
        m.geom_solref.assign(model.geom_solref)
    with pytest.raises(AttributeError, match="cannot change opt.timestep"):
        m.opt.timestep = [0.1]
    with pytest.raises(trine.InputError, match="'geom_solref', which Trine cannot vary"):
        mjw.put_model(model, {"geom_solref": 2})


def test_a_changed_model_serves_one_data(slider):
    m, first, second = mjw.put_model(slider), mjw.make_data(slider), mjw.make_data(slider)
    m.body_mass = [[0, 2]]
    mjw.step(m, first)
    with pytest.raises(trine.InputError, match="another Data"):
        mjw.step(m, second)
    with pytest.raises(trine.InputError, match="is -1"):
        m.body_mass = [[0, -1]]


def test_distant_static_geoms_change_nothing(backend, random):
    def run(boxes):
        far = "".join(f'<geom type="box" size=".1 .1 .1" pos="{5 + i % 30} {i // 30} 0"/>' for i in range(boxes))
        near = "".join(
            f'<geom type="box" size=".1 .1 .05" pos="{x} {y} {x * 0.1}"/>' for x in (-0.1, 0.1) for y in (-0.1, 0.1)
        )
        model = mujoco.MjModel.from_xml_string(f"""<mujoco><worldbody>{near}{far}
            <body pos="0 0 .1"><freejoint/><geom type="capsule" size=".04 .15" euler="80 0 30"/></body>
            </worldbody></mujoco>""")
        m, d = mjw.put_model(model), mjw.make_data(model, backend=backend)
        for _ in range(100):
            mjw.step(m, d)
        return d.qpos.numpy()

    assert run(0)[0, 2] > 0.05
    assert_allclose(run(900), run(0), atol=1e-4)
