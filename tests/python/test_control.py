"""The top-level module: models, costs, planners and tasks."""

import pickle
import threading
import time
import typing

import mujoco
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import trine

REACH = [
    trine.Term(name="reach", quantity="qpos", of="x", goal=0.5),
    trine.Term(name="calm", quantity="qvel", weight=0.02),
]

TASK = """
model = "slider.xml"
period = 0.02
deadline = 0.01
duration = 3
planner = { method = "cross_entropy", models = 2, randomise = { body_mass = [0.5, 2] } }
cost.reach = { quantity = "qpos", of = "x", goal = 0.5 }
"""


def drive(planner, model, data, steps):
    for _ in range(steps):
        plan = planner.plan(trine.State(time=data.time, qpos=data.qpos, qvel=data.qvel, ctrl=data.ctrl))
        data.ctrl = plan.control(data.time)
        mujoco.mj_step(model, data)


def choices(cls, name):
    return typing.get_args(typing.get_type_hints(cls)[name])


def test_a_file_and_an_mjmodel_give_the_same_model(assets):
    mjmodel = mujoco.MjModel.from_xml_path(str(assets / "strider.xml"))
    for model in map(trine.Model, (assets / "strider.xml", str(assets / "strider.xml"), mjmodel)):
        assert (model.name, model.timestep, model.with_timestep(0.004).timestep) == ("Strider", 0.002, 0.004)
        assert model.labels("ctrl") == [mjmodel.actuator(i).name for i in range(mjmodel.nu)]
        assert_allclose(model.initial_state().qpos, mjmodel.qpos0, rtol=1e-7)
        assert_allclose(model.keyframe("stand").ctrl, mjmodel.key_ctrl[0], rtol=1e-7)


def test_a_state_has_mujocos_shapes_and_its_own_memory(arm):
    assert trine.Model(arm).initial_state().mocap_pos.tolist() == [[0.5, 0, 1]]
    qpos = np.zeros(2, np.float32)
    state = trine.State(qpos=qpos)
    qpos[0] = 1
    assert not pickle.loads(pickle.dumps(state)).qpos.any()


def test_rollouts_cost_what_their_states_say(slider, random, backend):
    cost = [trine.Term(name="reach", quantity="qpos", goal=[1], weight=2), trine.Term(quantity="qvel", final_weight=3)]
    rollout = trine.Rollout(trine.Model(slider), batch=4, steps=6, cost=cost, backend=backend)
    assert rollout.backend == backend
    controls = random.uniform(-50, 50, (4, 6, 1))
    results = rollout(trine.State(qpos=[0.2]), controls, states=True, sensors=True)

    qvel = np.c_[np.zeros(4), np.cumsum(0.01 * controls[..., 0], axis=1)]
    qpos = 0.2 + np.cumsum(0.01 * qvel, axis=1)
    terms = np.c_[2 * np.mean((qpos[:, :-1] - 1) ** 2, 1), np.mean(qvel[:, :-1] ** 2, 1) + 3 * qvel[:, -1] ** 2]
    assert_allclose(results.states, np.dstack([qpos, qvel])[:, 1:], atol=1e-6)
    assert_allclose(results.sensors[..., 0], qpos[:, :-1], atol=1e-6)
    assert_allclose(results.term_costs, terms, rtol=1e-5)
    assert_allclose(results.costs, terms.sum(1), rtol=1e-5)
    assert not (results.diverged | results.overflowed).any()

    rollout.set_goal("reach", [3])
    rollout.set_weight("reach", 0, final_weight=1)
    assert_allclose(rollout([trine.State(qpos=[x]) for x in range(4)]).costs, [9, 4, 1, 0], rtol=1e-6)


def test_each_quantity_has_its_own_name(arm):
    data = mujoco.MjData(arm)
    data.qpos[:2], data.qvel[:], data.ctrl, data.act = (0.3, 0.4), np.arange(8) / 4, (2, 3), 5
    mujoco.mj_forward(arm, data)
    mujoco.mj_subtreeVel(arm, data)
    measured = {
        "position": ("lower", data.body("lower").xpos),
        "orientation": ("lower", 0.7),
        "x_axis": ("lower", 1),
        "y_axis": ("lower", 1),
        "z_axis": ("lower", 1),
        "velocity": ("stone", data.qvel[2:5]),
        "spin": ("stone", data.qvel[5:]),
        "distance": ("stone", data.qpos[2:5]),
        "com": ("upper", data.body("upper").subtree_com),
        "com_velocity": ("upper", data.body("upper").subtree_linvel),
        "angular_momentum": ("upper", data.body("upper").subtree_angmom),
        "contact_force": ("stone", 0),
        "geom_distance": ("stone", mujoco.mj_geomDistance(arm, data, 0, 3, 9, None)),
        "qpos": ("elbow", 0.4),
        "qvel": ("elbow", 0.25),
        "ctrl": ("elbow", 3),
        "ctrl_rate": ("elbow", 0),
        "force": ("elbow", 5),
        "power": ("elbow", 5 * 0.25),
        "sensor": ((), data.sensordata),
    }
    assert tuple(measured) == choices(trine.Term, "quantity")
    cost = [
        trine.Term(quantity=quantity, of=of, relative_to="target" if quantity == "geom_distance" else "", loss="linear")
        for quantity, (of, _) in measured.items()
    ]
    state = trine.State(qpos=data.qpos, qvel=data.qvel, act=data.act, ctrl=data.ctrl)
    costs = trine.Rollout(trine.Model(arm), cost=cost)(state).term_costs[0]
    assert_allclose(costs, [np.linalg.norm(value) for _, value in measured.values()], rtol=1e-5)


def test_each_side_and_loss_has_its_own_name(slider):
    sides, losses = choices(trine.Term, "side"), choices(trine.Term, "loss")
    cost = [trine.Term(quantity="qpos", side=side, loss=loss) for side in sides for loss in losses]
    costs = trine.Rollout(trine.Model(slider), cost=cost)(trine.State(qpos=[-3])).term_costs
    assert_allclose(costs.reshape(3, 3), [[9, 3, 1], [0, 0, 0], [9, 3, 1]], rtol=1e-6)


@pytest.mark.parametrize("method", ["mppi", "cross_entropy", "predictive_sampling"])
def test_a_planner_drives_mujoco_to_its_goals(slider, method, backend):
    planner = trine.Planner(trine.Model(slider), REACH, method=method, samples=64, noise=5, backend=backend)
    data = mujoco.MjData(slider)
    drive(planner, slider, data, 150)
    assert data.qpos[0] == pytest.approx(0.5, abs=0.1)
    planner.set_goal("reach", [-0.5])
    drive(planner, slider, data, 150)
    assert data.qpos[0] == pytest.approx(-0.5, abs=0.1)
    assert planner.backend == backend


def test_a_plan_is_a_value_that_the_seed_decides(slider):
    planner = trine.Planner(trine.Model(slider), REACH, samples=32, knots=3, spline="hold", seed=2**63)
    first = planner.plan(trine.State(time=2))
    kept = pickle.loads(pickle.dumps(first))
    assert not np.array_equal(planner.plan(trine.State(time=2), deadline=10).knots, first.knots)
    planner.reset()
    assert_array_equal(planner.plan(trine.State(time=2)).knots, kept.knots)
    assert_array_equal(first.control(2 + 1.5 * first.spacing), kept.knots[1])
    assert (first.start, first.samples, first.knots.shape, first.term_costs.shape) == (2, 32, (3, 1), (2,))
    assert first.cost == pytest.approx(first.term_costs.sum())


def test_randomised_models_serve_a_planner(arm):
    model = trine.Model(arm)
    parameters = trine.randomise(model, 3, {"body_mass": (0.5, 2)}, seed=1)
    factors = parameters["body_mass"][:, 1:] / arm.body_mass[1:]
    assert ((factors >= 0.5) & (factors <= 2)).all()
    assert len(np.unique(factors[:, -1])) == 3
    assert_allclose(parameters["body_inertia"][:, 1:], factors[..., None] * arm.body_inertia[1:], rtol=1e-6)
    planner = trine.Planner(model, [trine.Term(of="site:tip")], samples=8, models=3, parameters=parameters)
    assert 0 < planner.plan(model.keyframe("bent")).cost < np.inf


def test_a_task_holds_a_planners_keywords(slider_file):
    path = slider_file.with_name("task.toml")
    path.write_text(TASK)
    task = trine.load_task(path, {"planner.samples": 16})
    assert (task.model.name, task.period, task.deadline, task.duration) == ("slider", 0.02, 0.01, 3)
    assert [(term.name, term.quantity, term.goal.tolist()) for term in task.cost] == [("reach", "qpos", [0.5])]
    assert {"samples": 16, "method": "cross_entropy", "backend": "auto", "seed": 0}.items() <= task.planner.items()
    assert task.planner.keys() == typing.get_type_hints(trine.Task)["planner"].__optional_keys__
    assert trine.Planner(task.model, task.cost, **task.planner).plan(task.start).samples == 16
    with pytest.raises(trine.InputError, match="sampels"):
        trine.load_task(path, {"planner.sampels": 16})


@pytest.mark.parametrize("name", ["cartpole", "hand", "retarget", "walk"])
def test_the_shipped_tasks_plan(assets, name):
    task = trine.load_task(assets / "control" / f"{name}.toml", {"planner.samples": 8})
    plan = trine.Planner(task.model, task.cost, **task.planner).plan(task.start, deadline=task.deadline)
    assert 0 < plan.cost < np.inf
    assert plan.control(task.period).shape == task.start.ctrl.shape


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda m: trine.Model("nowhere.xml"), "nowhere.xml"),
        (lambda m: m.keyframe("sit"), "sit"),
        (lambda m: m.labels("colour"), "field"),
        (lambda m: trine.State(qvel="fast"), "qvel"),
        (lambda m: trine.State(time=[1, 2]), "time"),
        (lambda m: trine.Planner(m, REACH, method="ilqr"), "method must be one of mppi"),
        (lambda m: trine.Planner(m, REACH, samples=2.5), "samples"),
        (lambda m: trine.Planner(m, REACH, noise=[1, 2, 3]), "noise"),
        (lambda m: trine.Planner(m, REACH, seed=-1), "seed"),
        (lambda m: trine.Planner(m, [trine.Term(quantity="speed")]), "quantity"),
        (lambda m: trine.Planner(m, [trine.Term(of="nobody")]), "nobody"),
        (lambda m: trine.Planner(m, REACH).plan(trine.State(qpos=[1, 2])), r"state.qpos must have shape \(1,\)"),
        (lambda m: trine.Planner(m, REACH).set_goal("reach", [1, 2]), "goal"),
        (lambda m: trine.Planner(m, REACH).set_weight("rush", 1), "rush"),
        (lambda m: trine.Rollout(m, batch=2, steps=3)(trine.State(), np.zeros((3, 2, 1))), "controls must have shape"),
        (lambda m: trine.Rollout(m, batch=3)([trine.State()] * 2), "start"),
        (lambda m: trine.randomise(m, 2, {"body_mass": 2}), "body_mass"),
    ],
)
def test_bad_arguments_are_named(slider, call, message):
    with pytest.raises(trine.InputError, match=message):
        call(trine.Model(slider))


def test_wrong_types_are_named(slider):
    with pytest.raises(TypeError, match=r"model must be a trine\.Model"):
        trine.Planner(slider, REACH)
    with pytest.raises(TypeError, match="cost"):
        trine.Planner(trine.Model(slider), ["reach"])
    with pytest.raises(TypeError, match="sampels"):
        trine.Planner(trine.Model(slider), REACH, sampels=3)


@pytest.mark.parametrize("read", [np.from_dlpack, np.asarray])
def test_a_function_is_a_cost(slider, read):
    kept = []

    def reach(rollouts):
        kept.append(rollouts)
        return (read(rollouts.qpos)[:, -1, 0] - 0.5) ** 2 + 0.01 * read(rollouts.qvel)[:, -1, 0] ** 2

    data = mujoco.MjData(slider)
    drive(trine.Planner(trine.Model(slider), reach, backend="cpu", samples=32, horizon=0.1), slider, data, 150)
    assert data.qpos[0] == pytest.approx(0.5, abs=0.01)

    first = kept[0]  # its planner is gone
    assert len(kept) == 150
    assert first.qpos.shape == first.ctrl.shape == first.sensordata.shape == (32, 10, 1)
    assert_allclose(first.time, np.arange(1, 11) / 100)
    assert_allclose(first.qvel[:, :, 0], first.ctrl[:, :, 0].cumsum(1) / 100, atol=1e-5)
    assert_array_equal(first.sensordata[:, 1:], first.qpos[:, :-1])


def test_what_a_cost_function_does_wrong_reaches_the_caller(slider):
    results = [lambda: 1 / 0, lambda: [1, 2], lambda: planner.reset(), lambda: np.zeros(4)]  # noqa: PLW0108
    planner = trine.Planner(trine.Model(slider), [*REACH, lambda _: results.pop(0)()], samples=4)
    with pytest.raises(ZeroDivisionError):
        planner.plan(trine.State())
    with pytest.raises(trine.InputError, match=r"result must have shape \(4,\)"):
        planner.plan(trine.State())
    with pytest.raises(trine.InputError, match="its own callback"):
        planner.plan(trine.State())
    plan = planner.plan(trine.State())
    assert plan.cost == pytest.approx(plan.term_costs.sum())


def test_a_plan_is_seeded_predicted_and_fed_back(slider):
    planner = trine.Planner(trine.Model(slider), REACH, method="ilqg", iterations=3, horizon=0.1)
    planner.warm_start(trine.Plan(start=0, spacing=1, knots=[[2]]))
    assert_allclose(planner.predict(trine.State())[:, 1], np.arange(1, 11) * 0.02, rtol=1e-5)

    planner.set_reference("reach", [0, 0.01, 0.01], 0.1)
    plan = planner.plan(trine.State())
    assert plan.gains.shape == (10, 1, 2)
    assert_allclose(planner.predict(trine.State()), plan.states[1:], atol=1e-7)
    moved = trine.State(qpos=[0.001], qvel=[0.0])
    assert_allclose(plan.control(moved), plan.knots[0] + plan.gains[0] @ [0.001, 0], rtol=1e-5)
    assert plan.gains[0, 0, 0] < 0


def test_a_controller_calls_a_function_on_its_own_thread(slider):
    data = mujoco.MjData(slider)
    cost = [*REACH, lambda rollouts: 1e-6 * np.square(rollouts.ctrl[:, :, 0]).mean(1)]
    with trine.Controller(trine.Model(slider), cost, trine.State(), samples=32) as controller:
        controller.set_goal("reach", -0.25)
        for tick in range(200):
            controller.observe(trine.State(time=data.time, qpos=data.qpos, qvel=data.qvel))
            while controller.report().plans <= tick:
                assert not controller.report().error
                time.sleep(0.001)
            data.ctrl, status = controller.control(data.time)
            assert status == "following"
            mujoco.mj_step(slider, data)
        assert data.qpos[0] == pytest.approx(-0.25, abs=0.02)
        ctrl, status = controller.control(data.time + 1)
        assert (ctrl, status) == (0, "no_states")
    with pytest.raises(trine.InputError, match="closed"):
        controller.control(0)


def test_a_controller_may_be_closed_from_its_own_cost_function(slider):
    controllers, closed = [], threading.Event()

    def cost(rollouts):
        if controllers:
            controllers.pop().close()
            closed.set()
        return np.zeros(rollouts.ctrl.shape[0])

    controller = trine.Controller(trine.Model(slider), cost, trine.State(), samples=4)
    controllers.append(controller)
    controller.observe(trine.State())
    closed.wait()
    for thread in set(threading.enumerate()) - {threading.current_thread()}:
        if "close" in thread.name:
            thread.join()
    with pytest.raises(trine.InputError, match="closed"):
        controller.report()
