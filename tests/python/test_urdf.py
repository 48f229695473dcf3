"""URDF files as ROS users have them."""

import struct
from importlib import metadata

import numpy as np
import pytest
from numpy.testing import assert_allclose

import trine
import trine.mujoco as mjw

CORNERS = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]], float)
FACES = [(0, 2, 1), (0, 1, 3), (0, 3, 2), (1, 2, 3)]
POSSIBLE = 'ixx=".01" iyy=".01" izz=".01" ixy="0" ixz="0" iyz="0"'
BOX = '<box size=".2 .2 .2"/>'


def binary_stl(side):
    facets = (struct.pack("<12fH", 0, 0, 0, *(side * CORNERS[list(face)]).flat, 0) for face in FACES)
    return bytes(80) + struct.pack("<I", len(FACES)) + b"".join(facets)


def ascii_stl(side):
    loops = ("".join("vertex {} {} {}\n".format(*side * CORNERS[i]) for i in face) for face in FACES)
    facets = "".join(f"facet normal 0 0 0 outer loop {loop} endloop endfacet " for loop in loops)
    return f"solid t\n{facets}\nendsolid t\n".encode()


def collada(side):
    """In millimetres, and with an up axis that ROS ignores."""
    numbers, indices = " ".join(map(str, (1000 * side * CORNERS).flat)), " ".join(map(str, np.ravel(FACES)))
    return f"""<?xml version="1.0"?><COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
      <asset><unit meter="0.001"/><up_axis>Z_UP</up_axis></asset>
      <library_geometries><geometry id="g"><mesh>
        <source id="p"><float_array id="a" count="12">{numbers}</float_array><technique_common>
          <accessor source="#a" count="4" stride="3"><param name="X" type="float"/><param name="Y" type="float"/>
          <param name="Z" type="float"/></accessor></technique_common></source>
        <vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
        <triangles count="4"><input semantic="VERTEX" source="#v" offset="0"/><p>{indices}</p></triangles>
      </mesh></geometry></library_geometries>
      <library_visual_scenes><visual_scene id="s"><node><instance_geometry url="#g"/></node></visual_scene>
      </library_visual_scenes><scene><instance_visual_scene url="#s"/></scene></COLLADA>""".encode()


def link(name, shape=BOX, inertia=POSSIBLE, more=""):
    inertial = f'<inertial><origin xyz=".05 0 0"/><mass value="1"/><inertia {inertia}/></inertial>'
    return f'<link name="{name}">{inertial}<collision><geometry>{shape}</geometry></collision>{more}</link>\n'


def joint(name, parent, child, more=""):
    return f"""<joint name="{name}" type="revolute"><parent link="{parent}"/><child link="{child}"/>
      <origin xyz=".15 0 0"/><axis xyz="0 1 0"/><limit lower="-1" upper="1" effort="30" velocity="1"/>
      {more}</joint>\n"""


def mesh(name):
    return f'<mesh filename="{name}"/>'


def write(path, contents):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(contents if isinstance(contents, bytes) else f'<robot name="r">\n{contents}</robot>'.encode())
    return path


def run(model, steps, ctrl=None):
    m, d = mjw.put_model(model), mjw.make_data(model, backend="cpu")
    if ctrl is not None:
        d.ctrl.assign([ctrl])
    for _ in range(steps):
        mjw.step(m, d)
    return d


def centroids(file):
    """Of the meshes: a quarter of the side along each axis."""
    return mjw.put_model(trine.Model(file)).geom_pos.numpy()[0]


@pytest.mark.parametrize(
    ("urdf", "place", "name"),
    [
        ("src/arm/urdf/a.urdf", "src/arm/meshes/m.stl", "package://arm/meshes/m.stl"),
        ("src/arm/urdf/a.urdf", "src/parts/meshes/m.stl", "package://parts/meshes/m.stl"),
        ("arm-main/urdf/a.urdf", "arm-main/meshes/m.stl", "package://arm/meshes/m.stl"),
        ("home/a.urdf", "opt/ros/share/parts/m.stl", "package://parts/m.stl"),
        ("arm/a.urdf", "arm/my meshes/m.STL", "my meshes/m.STL"),
        ("arm/a.urdf", "far/m.stl", "file://{root}/far/m.stl"),
    ],
)
def test_meshes_are_found(tmp_path, monkeypatch, urdf, place, name):
    monkeypatch.setenv("ROS_PACKAGE_PATH", f"/nowhere:{tmp_path}/opt/ros/share")
    write(tmp_path / place, binary_stl(0.4))
    assert_allclose(
        centroids(write(tmp_path / urdf, link("a", mesh(name.format(root=tmp_path))))), [[0.1] * 3], rtol=1e-5
    )


@pytest.mark.parametrize(("name", "encode"), [("m.stl", ascii_stl), ("m.dae", collada)])
def test_other_formats_are_decoded(tmp_path, name, encode):
    write(tmp_path / name, encode(0.4))
    assert_allclose(centroids(write(tmp_path / "a.urdf", link("a", mesh(name)))), [[0.1] * 3], rtol=1e-5)


def test_meshes_with_one_name_in_two_folders_stay_apart(tmp_path):
    write(tmp_path / "left/m.stl", binary_stl(0.4))
    write(tmp_path / "right/m.stl", binary_stl(0.8))
    file = write(
        tmp_path / "a.urdf", link("a", mesh("left/m.stl")) + link("b", mesh("right/m.stl")) + joint("j", "a", "b")
    )
    assert_allclose(centroids(file), [[0.1] * 3, [0.2] * 3], rtol=1e-5)


def test_only_a_collision_mesh_is_needed(tmp_path):
    write(tmp_path / "skin.dae", b"not a mesh")
    visuals = "".join(f"<visual><geometry>{mesh(name)}</geometry></visual>" for name in ("skin.dae", "gone.fbx"))
    keep = '<mujoco><compiler discardvisual="false"/></mujoco>'
    assert len(centroids(write(tmp_path / "a.urdf", keep + link("a", more=visuals)))) == 1
    with pytest.raises(trine.InputError, match=r"b.urdf: cannot find the mesh package://p/m.stl.*ROS_PACKAGE_PATH"):
        trine.Model(write(tmp_path / "b.urdf", link("a", mesh("package://p/m.stl"))))


def test_servos_reach_their_targets_and_a_mimic_joint_follows(tmp_path):
    """Each link overlaps the one before, and the first is fixed."""
    mimic = '<mimic joint="j" multiplier="-.5" offset=".1"/>'
    file = write(
        tmp_path / "a.urdf", link("a") + link("b") + link("c") + joint("j", "a", "b") + joint("k", "b", "c", mimic)
    )
    model = trine.Model(file, servos=True)
    assert model.labels("ctrl") == ["j"]
    leader, follower = run(model, 500, [0.6]).qpos.numpy()[0]
    assert leader == pytest.approx(0.6, abs=0.01)
    assert follower == pytest.approx(0.1 - 0.5 * leader, abs=1e-4)
    assert mjw.put_model(trine.Model(file, as_in_mujoco=True)).neq == 0


def test_a_joint_starts_within_its_range_and_keeps_its_meaning(tmp_path):
    knee = joint("knee", "a", "b").replace('lower="-1"', 'lower=".5"')
    toe = joint("toe", "b", "c", '<mimic joint="knee" multiplier="-1" offset=".2"/>').replace("revolute", "prismatic")
    file = write(tmp_path / "a.urdf", link("a") + link("b") + link("c") + knee + toe)
    assert_allclose(trine.Model(file).initial_state().qpos, [0.5, -0.3])
    places = []
    for model in (trine.Model(file), trine.Model(file, as_in_mujoco=True)):
        d = mjw.make_data(model, backend="cpu")
        d.qpos.assign([[0.8, 0.1]])
        places.append(d.xipos.numpy())
    assert_allclose(*places, atol=1e-6)
    knee, toe = run(trine.Model(file, servos=True), 500, [0.7]).qpos.numpy()[0]
    assert knee > 0.65
    assert toe == pytest.approx(0.2 - knee, abs=1e-4)


def test_the_floor_stops_a_link_on_a_fixed_base(tmp_path):
    """The link's end is 0.29 m from its hinge, which is 0.1 m above the floor."""
    rod = link("b", '<box size=".58 .02 .02"/>')
    model = trine.Model(write(tmp_path / "a.urdf", link("a") + rod + joint("j", "a", "b")), floor=True)
    resting = np.arcsin(0.1 / np.hypot(0.29, 0.01)) - np.arctan2(0.01, 0.29)
    assert run(model, 1000).qpos.numpy()[0, 0] == pytest.approx(resting, abs=0.005)


def test_a_floating_base_starts_on_the_floor_and_stays_there(tmp_path):
    model = trine.Model(write(tmp_path / "a.urdf", link("a")), floating_base=True, floor=True)
    assert_allclose(model.initial_state().qpos, [0, 0, 0.1, 1, 0, 0, 0], atol=1e-6)
    assert run(model, 200).qpos.numpy()[0, 2] == pytest.approx(0.1, abs=1e-3)


@pytest.mark.parametrize(
    "moments", ['ixx=".01" iyy=".01" izz=".03"', 'ixx=".01" iyy="-.001" izz=".01"', 'ixx="0" iyy="0" izz="0"']
)
def test_an_impossible_inertia_is_named_with_its_cure(tmp_path, moments):
    shin = link("shin", inertia=f'{moments} ixy="0" ixz="0" iyz="0"')
    file = write(tmp_path / "a.urdf", link("thigh") + shin + joint("knee", "thigh", "shin"))
    with pytest.raises(trine.InputError, match=r"(?s)'shin'.*repair_inertia"):
        trine.Model(file)
    a, b, c = np.sort(mjw.put_model(trine.Model(file, repair_inertia=True)).body_inertia.numpy()[0, -1])
    assert 0 < c <= a + b


def test_errors_have_the_files_own_line(tmp_path):
    with pytest.raises(trine.InputError, match="line 5"):
        trine.Model(write(tmp_path / "a.urdf", "<!-- two\nlines -->\n\n" + link("a", "<box/>")))


def test_options_are_for_urdf_alone(slider_file):
    with pytest.raises(trine.InputError, match="floor is an option for URDF"):
        trine.Model(slider_file, floor=True)
    with pytest.raises(TypeError, match="'flor'"):
        trine.Model(slider_file, flor=True)


def test_the_robots_of_example_robot_data_run():
    try:
        package = metadata.distribution("example-robot-data")
    except metadata.PackageNotFoundError:
        pytest.skip("example-robot-data is not installed")
    files = [package.locate_file(file) for file in package.files if file.suffix == ".urdf"]
    refused = {}
    for file in files:
        try:
            d = run(trine.Model(file, servos=True, repair_inertia=True), 100)
        except trine.InputError as error:
            refused[file.name] = str(error)
        else:
            assert not d.diverged.any(), file.name
    assert len(files) - len(refused) >= 60, refused
