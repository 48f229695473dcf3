"""The table of fields against the manual, and against recordings.

Run this file as a script to rewrite the tables of docs/fields.md.
"""

import ast
import re
import subprocess
from pathlib import Path

import h5py
import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

ROOT = Path(__file__).parents[2]
PAGE = ROOT / "docs/fields.md"
TABLE = ROOT / "physics/include/trine/detail/field_table.h"

# The C preprocessor turns each list into Python's tuples: the name, type, shape, unit, and then the page's own columns.
EXPANSION = """
#define DATA(name, type, rows, columns, column_names, unit, role, stage, description) \\
    (#name, #type, #rows, #columns, unit, #role, #stage, description),
#define MODEL(name, type, rows, columns, unit, sign, scaled_with, description) \\
    (#name, #type, #rows, #columns, unit, #sign, description),
([TRINE_DATA_FIELDS(DATA)], [TRINE_MODEL_FIELDS(MODEL)])
"""


def read_table():
    command = ["c++", "-E", "-P", "-nostdinc", "-include", TABLE, "-x", "c++", "-"]
    return ast.literal_eval(subprocess.check_output(command, input=EXPANSION, text=True).strip())


def markdown(fields, *headings):
    lines = [("Name", "Type", "Shape", "Unit", *headings), ("---",) * (4 + len(headings))]
    for name, element, rows, columns, unit, *rest in fields:
        shape = ", ".join(extent for extent in (rows, columns) if extent != "1")
        lines.append((f"`{name}`", f"{element}32", f"`[{shape}]`", unit.replace(",", ", ") or "varies", *rest))
    return "".join(f"| {' | '.join(cells)} |\n" for cells in lines)


def generated_page():
    data, model = read_table()
    tables = iter([markdown(data, "Role", "Stage", "Meaning"), markdown(model, "Sign", "Meaning")])
    return re.sub(r"^\| Name \| Type \|.*\n(\|.*\n)*", lambda _: next(tables), PAGE.read_text(), flags=re.MULTILINE)


def test_the_manual_has_the_present_table():
    assert "| `qpos` |" in generated_page()
    assert PAGE.read_text() == generated_page(), "run: python tests/apps/test_fields.py"


ARM = """<mujoco><worldbody><geom type="plane" size="0 0 1"/><site name="home" pos="1 2 3"/>
  <body name="arm" pos="0 0 1"><joint name="swing" axis="0 1 0"/><geom size=".1" pos=".3 0 0"/>
    <site name="tip" pos=".5 0 .1"/></body>
  <body name="ball" pos="2 0 .099"><joint type="slide"/><geom size=".1"/></body>
  <body name="mark" mocap="true"/>
</worldbody></mujoco>"""


def test_site_xpos_is_recorded_as_mujoco_computes_it(trine):
    import mujoco

    (trine.folder / "arm.xml").write_text(ARM)
    with h5py.File(trine.folder / "in.h5", "w") as file:
        file["qpos"] = [[0, 0], [1, 0], [-2, 0]]
    run = trine.simulate("--inputs", "in.h5", "--steps", 20, "--record", "qpos,site_xpos", model="arm.xml")
    assert set(run) == {"time", "step", "status", "qpos", "site_xpos"}
    model = mujoco.MjModel.from_xml_string(ARM)
    data = mujoco.MjData(model)
    for frame, world in np.ndindex(21, 3):
        data.qpos = run["qpos"][frame, world]
        mujoco.mj_kinematics(model, data)
        assert_allclose(run["site_xpos"][frame, world], data.site_xpos, atol=1e-6)
    trine("export", "run", "out.csv")
    assert "site_xpos.home.z,site_xpos.tip.x" in (trine.folder / "out.csv").read_text()


def test_every_field_is_recorded_with_its_type_and_the_export_plays_again(trine):
    (trine.folder / "arm.xml").write_text(ARM)
    types = {
        name: f"{element}32"
        for name, element, *_, stage, _ in read_table()[0]
        if name != "time" and stage != "contact_list"
    }
    options = ("--steps", 5, "--record", ",".join(types))
    first = trine.simulate(*options, model="arm.xml")
    assert {name: first[name].dtype.name for name in types} == types
    assert_array_equal(first["ncon"], np.ones((6, 1, 1)))

    (trine.folder / "out.h5").rename(trine.folder / "in.h5")
    again = trine.simulate(*options, "--inputs", "in.h5", model="arm.xml")
    for name in types:
        assert_array_equal(again[name], first[name], err_msg=name)


if __name__ == "__main__":
    PAGE.write_text(generated_page())
