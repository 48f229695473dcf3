"""Files that are ambiguous, past a limit or no files at all, and names that might act."""

import csv
import gzip
import json
import os
import re
import struct

import pytest
from test_equilibria import circles
from test_render import camera, write_splat
from test_tasks import HOVER

CONTROLS = "run slider.xml --backend cpu --out run --controls"
CAMERAS = "render wall.ply --backend cpu --out out --cameras"
GRID = "[grid]\ncells = [8]\nupper = [1]\n[time]\nsteps = 1\n"
MANY = 100_000


def refusal(trine, command, name):
    write_splat(trine.folder / "wall.ply")
    message = trine.refuses(*command.split(), name)
    assert name in message
    assert len(message) < 1000
    return message


FILES = [
    (CONTROLS, "latin.csv", "time,poussée\n0,1\n".encode("cp1252"), ":1: the file is not UTF-8"),
    (CONTROLS, "book.xlsx", b"PK\3\4\x14\0", "is a ZIP archive"),
    (CONTROLS, "packed.csv", gzip.compress(b"time\n0\n"), "unpack it first"),
    (CONTROLS, "cut.csv", "time\n0\n1".encode("utf-16")[:-1], ":3: the file begins as UTF-16"),
    (CONTROLS, "field.csv", b"time\n" + b"1" * MANY, ":2: a field is longer than 4096 bytes"),
    (CONTROLS, "wide.csv", b"time" + b"," * 1_000_000, "a row may have 1000000 columns"),
    ("info", "latin.toml", "\nété = 1".encode("cp1252"), ":2: the file is not UTF-8"),
    ("info", "accent.toml", "[species.électrons]".encode(), ":1: 'é' is not ASCII"),
    ("info", "curly.toml", "model = “a.xml”".encode(), "only within straight quotes"),
    ("info", "word.toml", "model = l'été.xml".encode(), "'é' is not ASCII"),
    ("info", "space.toml", "model\u00a0= 1".encode(), "no-break space"),
    ("info", "slash.toml", 'model = """a\\é"""'.encode(), "after a backslash"),
    ("info", "header.toml", b"[.]", ":1: "),
    ("info", "dots.toml", b"a." * MANY + b"a = 1", "nested more than 64 deep"),
    ("info", "quoted.toml", b"[" + b'",".' * MANY + b"a]", "nested more than 64 deep"),
    ("info", "lists.toml", b"a = " + b"[" * MANY, "nested more than 64 deep"),
    ("info", "formula.toml", f'{GRID}dt = "{"(" * MANY}"'.encode(), "time.dt may have 16000 characters"),
    ("info", "many.toml", b"".join(b"constants.a%d = 1\n" % i for i in range(1001)) + b"[grid]", "may have 1000"),
    ("info", "huge.toml", HOVER.replace("32", "1e160").encode(), "samples must be a whole number in range"),
    (CAMERAS, "deep.json", b"[" * MANY, "nested more than 64 deep"),
    (CAMERAS, "twice.json", b'[{"fx": 1,\n"fx": 2}]', "line 2: the key 'fx' is there twice"),
    ("info", "deep.gltf", b'{"a":' * MANY, "nested more than 64 deep"),
    ("info", "wide.ply", "ply\n".encode("utf-16"), "UTF-16 or UTF-32; save it as UTF-8"),
    ("info", "line.ply", b"ply\n" + b"a" * MANY, "has no end in 65536 bytes"),
    ("info", "bomb.spz", gzip.compress(struct.pack("<4sII4x", b"NGSP", 2, 1 << 21) + bytes(MANY)), "has only"),
    ("info", "flat.geqdsk", circles().replace("2.000000000E+00", "2E-7", 1).encode(), "at most 1000 times the other"),
]


@pytest.mark.parametrize(("command", "name", "contents", "message"), FILES, ids=[case[1] for case in FILES])
def test_a_file_is_refused_with_its_cause(trine, command, name, contents, message):
    (trine.folder / name).write_bytes(contents)
    assert message in refusal(trine, command, name)


@pytest.mark.parametrize(
    ("command", "name", "mebibytes"),
    [("info", "a.toml", 16), ("info", "a.geqdsk", 256), (CAMERAS, "a.json", 256), (CONTROLS, "a.csv", 1024)],
)
def test_a_file_that_is_too_large_is_not_read(trine, command, name, mebibytes):
    with open(trine.folder / name, "wb") as sparse:
        sparse.truncate((mebibytes << 20) + 1)
    assert f"may have {mebibytes} MiB" in refusal(trine, command, name)


@pytest.mark.parametrize("command", ["info", CONTROLS, CAMERAS])
def test_a_device_is_refused(trine, command):
    assert "is a device" in refusal(trine, command, "/dev/zero")


@pytest.mark.parametrize(
    ("command", "name"), [("info", "a.toml"), ("info", "a.xml"), ("info", "a.geqdsk"), (CAMERAS, "cameras.bin")]
)
def test_a_pipe_is_refused_without_waiting_for_a_writer(trine, command, name):
    os.mkfifo(trine.folder / name)
    assert "is a pipe" in refusal(trine, command, name)


def test_strings_and_comments_are_not_nesting(trine):
    noise = "[{.é" * 100
    names = [f'"{noise}\\""', f"'{noise}\\'"]
    cameras = "".join(f"[camera.{name}] # it's {noise}\ntarget = [1, 0, 0]\n" for name in names)
    (trine.folder / "a.toml").write_text(f'model = """\\\n slider.xml"""\n{cameras}')
    assert json.loads(trine("info", "a.toml", "--json").stdout)["cameras"] == [noise + '"', noise + "\\"]


def test_an_override_with_accents_needs_no_quotes(trine):
    (trine.folder / "slider.xml").rename(trine.folder / "l'été 2.xml")
    (trine.folder / "task.toml").write_text(HOVER)
    assert trine.simulate("--set", "model=l'été 2.xml", "--steps", 0, model="task.toml")["qpos"].tolist() == [[[0, 3]]]


def test_a_colmap_name_that_ends_in_a_number_is_not_a_line_of_points(trine):
    (trine.folder / "cameras.txt").write_text("7 SIMPLE_PINHOLE 9 7 20 4 3\n")
    (trine.folder / "images.txt").write_text("".join(f"{i} 1 0 0 0 0 0 0 7 my photo {i}\n" for i in (1, 2)))
    write_splat(trine.folder / "wall.ply")
    trine(*CAMERAS.split(), "images.txt")
    assert sorted(os.listdir(trine.folder / "out")) == ["my photo 1.png", "my photo 2.png"]


def test_no_name_begins_a_formula_whatever_the_separator(trine):
    model = trine.folder / "slider.xml"
    model.write_text(model.read_text().replace("push", "=1;=2&#9;@3,-4; +5;&quot;=6"))
    trine("run", "slider.xml", "--out", "run", "--steps", 0)
    trine("export", "run", "out.csv")
    header = (trine.folder / "out.csv").read_text().splitlines()[0]
    assert "ctrl.=1;'=2\t'@3,'-4; '+5;\"'=6" in next(csv.reader([header]))
    assert not re.search(r'(^|[,;\t])[ "]*[=+@-]', header)


def test_a_videos_name_is_no_option_protocol_or_shell_word(trine):
    name = "-i concat:$(touch made);%d.mp4"
    write_splat(trine.folder / "wall.ply")
    (trine.folder / "cameras.json").write_text(json.dumps([camera("`touch made`")]))
    trine(*CAMERAS.split(), "cameras.json", f"--video={name}")
    assert set(os.listdir(trine.folder)) == {"slider.xml", "wall.ply", "cameras.json", "out", name}
    assert os.listdir(trine.folder / "out") == ["`touch made`.png"]
