"""Every command tells a file's kind in the same way, and says what to do with one that it cannot take."""

import json

import pytest

COMMANDS = {
    "info": (),
    "run": ("--out", "made"),
    "render": ("--out", "made"),
    "export": ("made.h5",),
    "convert": ("made.ply",),
}


def refusal(trine, command, file):
    message = trine.refuses(command, file, *COMMANDS[command])
    assert not list(trine.folder.glob("made*"))
    return message


@pytest.mark.parametrize(
    ("name", "what", "commands"),
    [
        ("strider.xml", "is a model", "export convert"),
        ("garden.toml", "is a scene", "export convert"),
        ("control/cartpole.toml", "is a task", "export convert"),
        ("plasma/landau.toml", "is a deck", "render export convert"),
        ("plasma/cyclone.toml", "is a deck", "render export convert"),
        ("splats/bonsai.spz", "holds splats", "run export"),
        ("strider_trot.csv", "is not a model", "info run"),
    ],
)
def test_a_file_of_another_kind_is_called_what_it_is(trine, name, what, commands):
    for command in commands.split():
        assert f"{name} {what}" in refusal(trine, command, trine.assets / name)


def test_so_are_runs_exports_and_equilibria(trine):
    trine.simulate("--steps", 1)
    (trine.folder / "shot.geqdsk").write_text("unread")
    for command in COMMANDS:
        assert "out.h5 is HDF5" in refusal(trine, command, "out.h5")
    assert "run is a run" in refusal(trine, "convert", "run")
    for command in ("run", "render", "export", "convert"):
        assert "shot.geqdsk is an equilibrium" in refusal(trine, command, "shot.geqdsk")


@pytest.mark.parametrize("name", ["absent", "absent.xml", "absent.ply", "absent.toml"])
def test_a_missing_file_has_one_message(trine, name):
    messages = {refusal(trine, command, name) for command in COMMANDS}
    assert messages == {f"trine: cannot open {name}: No such file or directory\n"}


def test_a_model_needs_no_ending(trine):
    (trine.folder / "slider.xml").rename(trine.folder / "slider")
    assert json.loads(trine("info", "slider", "--json").stdout)["name"] == "slider"
    trine("render", "slider", "--frames", 1, "--size", "8x8", "--out", "pictures", "--backend", "cpu")
    assert (trine.folder / "pictures/orbit_0000.png").exists()
