import copy

import mujoco
import numpy as np
import pytest
import workshop
from numpy.testing import assert_allclose, assert_array_equal
from workshop import assert_close

import trine

jax = pytest.importorskip("jax")
import trine.jax as tj  # noqa: E402


@workshop.with_our_mujoco
def test_a_scan_under_vmap_follows_mujoco_with_each_worlds_parameters(random):
    nominal, steps = workshop.load(), 10
    models, states = [copy.copy(nominal) for _ in range(3)], [workshop.random_state(nominal, random) for _ in range(3)]
    for model in models:
        model.dof_damping *= random.uniform(0.5, 2)
        model.opt.gravity[0] = 1
    m = tj.put_model(nominal).tree_replace({"opt.gravity": models[0].opt.gravity})

    def rollout(damping, inputs):
        own = m.replace(dof_damping=damping)
        start = tj.make_data(own, ["site_xmat", "ncon"]).replace(**inputs)
        return jax.lax.scan(lambda d, _: (tj.step(own, d), d.qpos), start, length=steps)

    inputs = {name: np.array([getattr(state, name) for state in states]) for name in workshop.INPUTS}
    last, path = jax.jit(jax.vmap(rollout))(np.array([model.dof_damping for model in models]), inputs)
    for model, state in zip(models, states, strict=True):
        mujoco.mj_step(model, state, steps)
    for name in ("time", "qpos", "qvel", "act", "site_xmat", "ncon"):
        assert_close(getattr(last, name), [getattr(state, name) for state in states], name, 1e-3)
    assert path.shape == (3, steps, nominal.nq)


def test_vmaps_nest_and_a_step_is_a_pure_function(slider):
    m = tj.put_model(slider)

    def speed(mass, force):
        own = m.replace(body_mass=m.body_mass.at[1].set(mass))
        return tj.step(own, tj.make_data(own).replace(ctrl=force[None]), 2).qvel[0]

    masses, forces = np.array([1.0, 2, 4]), np.array([8.0, -4])
    table = jax.jit(jax.vmap(jax.vmap(speed, (None, 0)), (0, None)))
    assert_allclose(table(masses, forces), 0.02 * forces / masses[:, None], rtol=1e-6)
    assert np.isnan(table(masses * np.nan, forces)).all()
    assert_allclose(table(masses, forces), 0.02 * forces / masses[:, None], rtol=1e-6)


def test_forward_changes_only_the_outputs(slider):
    m = tj.put_model(slider)
    d = tj.forward(m, tj.make_data(m).replace(qpos=np.array([0.5])))
    assert_array_equal([d.time, d.qpos[0], d.sensordata[0], d.xpos[1, 0]], [0, 0.5, 0.5, 0.5])


def test_what_is_missing_is_named(slider):
    m = tj.put_model(slider)
    with pytest.raises(AttributeError, match="name it among make_data's outputs"):
        _ = tj.make_data(m).cvel
    with pytest.raises(trine.InputError, match="cannot vary geom_solref"):
        m.replace(geom_solref=m.geom_solref)
    with pytest.raises(trine.InputError, match="use vmap"):
        tj.step(m, tj.make_data(m).replace(qpos=np.zeros((4, 1))))
