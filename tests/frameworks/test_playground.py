"""MuJoCo Playground's environments on Trine, against MuJoCo itself."""

import copy
import io
import os
import re
import struct
from pathlib import Path

import jax
import mujoco
import mujoco_playground as playground
import numpy as np
import pytest
from mujoco_playground._src import mjx_env, wrapper
from numpy.testing import assert_allclose
from PIL import Image

import trine.playground

WORLDS = 5
STATE = ("qpos", "qvel", "act", "ctrl", "mocap_pos", "mocap_quat", "xfrc_applied", "qacc_warmstart")


def stand_in(file):
    """One pixel, or a small tetrahedron."""
    if file.endswith(".png"):
        Image.new("RGB", (1, 1)).save(picture := io.BytesIO(), "PNG")
        return picture.getvalue()
    corners, faces = 0.04 * np.vstack([np.zeros(3), np.eye(3)]), np.array([(0, 2, 1), (0, 1, 3), (0, 3, 2), (1, 2, 3)])
    if file.lower().endswith(".obj"):
        return "".join(
            ["v {} {} {}\n".format(*v) for v in corners] + ["f {} {} {}\n".format(*f) for f in faces + 1]
        ).encode()
    return (
        bytes(80) + struct.pack("<I", 4) + b"".join(struct.pack("<12fH", 0, 0, 0, *corners[f].flat, 0) for f in faces)
    )


def with_stand_ins(xml, assets):
    assets = assets or {}
    texts = [str(xml), *(text.decode() for name, text in assets.items() if name.endswith(".xml"))]
    files = {Path(file).name for file in re.findall(r'(?i)file="([^"]+\.(?:stl|obj|png))"', "".join(texts))}
    return {file: stand_in(file) for file in files} | assets


def converge(options):
    """Solvers that stop early stop at different points."""
    options.iterations, options.ls_iterations = 100, 50


@pytest.fixture(autouse=True)
def without_downloads(monkeypatch):
    """Playground would download Menagerie. Missing meshes and textures, mostly for pictures, get stand-ins here."""
    compile_model, read_spec = mujoco.MjModel.from_xml_string, mujoco.MjSpec.from_file

    def compile_with_stand_ins(xml, assets=None):
        model = compile_model(xml, with_stand_ins(xml, assets))
        converge(model.opt)
        return model

    def read_with_stand_ins(file, assets=None):
        spec = read_spec(file, assets=with_stand_ins("", assets))
        converge(spec.option)
        return spec

    if menagerie := os.environ.get("TRINE_MENAGERIE"):
        monkeypatch.setattr(mjx_env, "MENAGERIE_PATH", Path(menagerie).resolve())
    trine.playground.install()
    # Playground compares versions as text, and so takes MuJoCo 3.12 for older than 3.3.
    monkeypatch.setattr(mujoco.MjSpec, "find_body", mujoco.MjSpec.body, raising=False)
    monkeypatch.setattr(mjx_env, "ensure_menagerie_exists", lambda: None)
    monkeypatch.setattr(mujoco.MjModel, "from_xml_string", compile_with_stand_ins)
    monkeypatch.setattr(mujoco.MjSpec, "from_file", read_with_stand_ins)


def load(name):
    try:
        return playground.registry.load(name)
    except ValueError as error:
        if os.environ.get("TRINE_MENAGERIE") or not re.search(r"Error opening file '[^']*\.xml'", str(error)):
            raise
        pytest.skip(f"it needs Menagerie's MJCF files; set TRINE_MENAGERIE: {error}")


def mujocos_step(model, before, after, world, steps):
    data = mujoco.MjData(model)
    for name in STATE:
        getattr(data, name)[:] = getattr(after if name in ("ctrl", "xfrc_applied") else before, name)[world]
    mujoco.mj_step(model, data, steps)
    return data


@pytest.mark.parametrize("name", playground.registry.ALL_ENVS)
def test_an_environment_steps_as_in_mujoco(name):
    env = load(name)
    keys = jax.random.split(jax.random.PRNGKey(0), WORLDS)
    before = jax.jit(jax.vmap(env.reset))(keys)
    actions = np.random.default_rng(0).uniform(-0.2, 0.2, (WORLDS, env.action_size)).astype(np.float32)
    after = jax.jit(jax.vmap(env.step))(before, actions)
    assert all(np.isfinite(leaf).all() for leaf in jax.tree.leaves((after.obs, after.reward)))
    model = env.mj_model
    if model.nhfield > 0 and name.startswith(("Berkeley", "G1")):
        return  # their feet are boxes, whose depth in a height field MuJoCo's collider does not reach
    # PandaOpenCabinet edits a geom's conaffinity. MuJoCo would filter by its body's stale one first.
    np.bitwise_or.at(model.body_conaffinity, model.geom_bodyid, model.geom_conaffinity)
    steps = round(float(after.data.time[0] - before.data.time[0]) / model.opt.timestep)
    references = [mujocos_step(model, before.data, after.data, world, steps).qpos for world in range(WORLDS)]
    # A random start may push two polytopes deep into each other, where the colliders' points can differ.
    assert np.median(np.abs(after.data.qpos - np.array(references)).max(axis=1)) < 1e-3


def test_playgrounds_own_wrappers_randomise_each_world():
    name = "Go1JoystickFlatTerrain"
    env, keys = load(name), jax.random.split(jax.random.PRNGKey(0), WORLDS)
    randomise = playground.registry.get_domain_randomizer(name)
    wrapped = wrapper.wrap_for_brax_training(env, randomization_fn=lambda model: randomise(model, keys))
    before = jax.jit(wrapped.reset)(keys)
    after = jax.jit(wrapped.step)(before, np.full((WORLDS, env.action_size), 0.3, np.float32))

    varied = randomise(env.mjx_model, keys)[0]
    for world in range(WORLDS):
        model = copy.copy(env.mj_model)
        for field, values in varied._arrays.items():
            getattr(model, field)[:] = values[world]
        assert_allclose(
            after.data.qpos[world], mujocos_step(model, before.data, after.data, world, env.n_substeps).qpos, atol=1e-4
        )
