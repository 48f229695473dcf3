"""The options for URDF in commands and scenes. tests/python/test_urdf.py tests what they do."""

import json

from numpy.testing import assert_array_equal

ARM = """<robot name="arm">
  <link name="base"><collision><geometry><box size=".2 .2 .2"/></geometry></collision></link>
  <link name="tip"><collision><origin xyz=".2 0 0"/><geometry><sphere radius=".05"/></geometry></collision></link>
  <joint name="swing" type="continuous"><parent link="base"/><child link="tip"/><axis xyz="0 1 0"/></joint>
</robot>"""


def test_a_scene_and_a_command_give_the_same_model(trine):
    (trine.folder / "arm.urdf").write_text(ARM)
    (trine.folder / "arm.toml").write_text('model = "arm.urdf"\n[urdf]\nfloating_base = true\nservos = true\n')
    options = ("--set", "floating_base=true", "--set", "servos=true")
    for arguments in (("arm.urdf", *options), ("arm.toml",)):
        model = json.loads(trine("info", *arguments, "--json").stdout)
        assert (model["nq"], model["actuators"]) == (8, ["swing"])


def test_an_export_replays_with_its_options(trine):
    (trine.folder / "arm.urdf").write_text(ARM)
    first = trine.simulate("--set", "floating_base=true", "--set", "floor=true", "--steps", 20, model="arm.urdf")
    (trine.folder / "out.h5").rename(trine.folder / "in.h5")
    assert first["qpos"].shape == (21, 1, 8)
    assert_array_equal(trine.simulate("--inputs", "in.h5", model="arm.urdf")["qpos"], first["qpos"])


def test_a_run_keeps_as_in_mujoco(trine):
    (trine.folder / "arm.urdf").write_text(ARM.replace('"continuous">', '"revolute"><limit lower=".5" upper="1"/>'))
    first = trine.simulate("--set", "as_in_mujoco=true", "--steps", 20, model="arm.urdf")
    (trine.folder / "out.h5").rename(trine.folder / "in.h5")
    assert first["qpos"][0, 0, 0] == 0
    assert "another model" not in trine("run", "arm.urdf", "--inputs", "in.h5", "--out", "again").stdout
    assert json.loads(trine("info", "again", "--json").stdout)["as_in_mujoco"]


def test_a_file_without_keys_refuses_them(trine):
    capture = trine.assets / "splats/bonsai.spz"
    assert "--set applies to a deck, a model or a task" in trine.refuses("info", capture, "--set", "floor=true")
