"""Each text format, saved again at random as editors and spreadsheets would, and damaged at random."""

import json
import random
import re
import subprocess
from collections.abc import Callable
from dataclasses import dataclass, field

import pytest
from test_equilibria import circles
from test_render import camera, write_splat
from test_tasks import HOVER

SAVINGS, DAMAGES = 4, 6  # of each sample
FOLDER = "mes données (2)"
DECIMAL = re.compile(r"-?\d+\.\d+(?:E[+-]\d+)?")

DECK = """# Débit
[constants]
k = 0.5
[grid]
cells = [8]
upper = ["2*pi/k"]
[time]
dt = 0.125
end = 1.5
[species.electrons]
density = '''1 +
  0.25*cos(k*x)'''
"""
SCENE = """model = "../slider.xml"
[camera."œil"]
position = [0, -4.5, 0]
target = [0, 0, 0]
"""
PLY_NAMES = "x y z f_dc_0 f_dc_1 f_dc_2 opacity scale_0 scale_1 scale_2 rot_0 rot_1 rot_2 rot_3"
PLY = "ply\nformat ascii 1.0\nelement vertex 2\n" + "".join(f"property float {name}\n" for name in PLY_NAMES.split())
PLY += "end_header\n1.5 2 3 0.5 0 -0.5 0.25 0 -1 -2 1 0 0 0\n4 5.75 6 0 0 0 1 -1.5 -1 -1 0 1 0 0\n"
LENS, IMAGE = "# lenses\n7 PINHOLE 9 7 20.5 20.5 2.5 3.5\n", "# images\n1 1.0 0 0 0 0.125 0 0 7 café 2.jpg\n1.5 2 -1\n"
POSE = [[1, 0, 0, 0.125], [0, -1, 0, 0], [0, 0, -1, 0]]
TRANSFORMS = {"w": 9, "h": 7, "fl_x": 20.5, "cx": 2.5, "frames": [{"file_path": "café", "transform_matrix": POSE}]}


def fortran_exponents(text, dice):
    return DECIMAL.sub(lambda number: f" {float(number[0]):.9E}".replace("E", dice.choice("Dd")), text)


def blank_lines(text, dice):
    return "".join(line + "\n" * dice.randint(1, 2) for line in text.splitlines())


def capital_keys(text, dice):
    return re.sub(r'"(?!frames)\w+":', lambda key: dice.choice([key[0], key[0].upper()]), text)


def spreadsheet(text, dice):
    separator, mark = dice.choice([",.", ";,", ";.", "\t,", "\t.", ",,"])
    quote = '"' if separator == mark else dice.choice(['"', ""])
    left, right = separator * dice.randint(0, 1), separator * dice.randint(0, 2)
    header, *rows = text.replace(" ", "").splitlines()
    lines = [[], ["Essai n° 3"], []][: dice.randint(0, 3)] + [dice.choice([header, header.upper()]).split(",")]
    lines += [[cell.replace(".", mark) for cell in row.split(",")] for row in rows]
    return "".join(left + separator.join(quote + cell + quote for cell in line) + right + "\n" for line in lines)


@dataclass
class Sample:
    """`command` has {} for the file. It prints its result, or writes it under out/."""

    name: str
    text: str
    command: str
    styles: tuple[Callable, ...] = (blank_lines,)
    beside: dict = field(default_factory=dict)
    encodings: tuple[str, ...] = ("utf-8", "utf-16-le", "utf-16-be", "utf-32-le")
    line_ends: tuple[str, ...] = ("\n", "\r\n", "\r")

    def saved_again(self, dice):
        text = self.text
        for style in self.styles:
            text = style(text, dice) if dice.random() < 0.75 else text
        text = dice.choice([text, text.rstrip("\n")]).replace("\n", dice.choice(self.line_ends))
        encoding = dice.choice(self.encodings)
        return (("\ufeff" if encoding != "utf-8" or dice.random() < 0.5 else "") + text).encode(encoding)

    def arguments(self, trine, contents):
        (trine.folder / FOLDER).mkdir(exist_ok=True)
        (trine.folder / "out").mkdir(exist_ok=True)
        (trine.folder / FOLDER / self.name).write_bytes(contents)
        for name, text in self.beside.items():
            (trine.folder / FOLDER / name).write_text(text)
        write_splat(trine.folder / "ball.ply", size=0.2)
        return [word.format(f"{FOLDER}/{self.name}") for word in self.command.split()]

    def result(self, trine, contents):
        printed = trine(*self.arguments(trine, contents)).stdout
        if self.command.startswith("run"):
            trine("export", "run", "out/run.csv")
        written = {}
        for path in (trine.folder / "out").iterdir():
            written[path.name] = path.read_bytes()
            path.unlink()
        return written or json.loads(printed)


RUN = "--out run --overwrite --backend cpu --steps 4"
INFO, RENDER = "info --json {}", "render ball.ply --backend cpu --out out --cameras {}"
TABLE, WORDS = (fortran_exponents, spreadsheet, blank_lines), (fortran_exponents, blank_lines)
FOLLOWER = 'model = "slider.xml"\n[planner]\nsamples = 2\nhorizon = 0.02\n[cost.a]\nquantity = "qpos"\n'
SAMPLES = [
    Sample("controls.csv", "time,push\n0,1.25\n0.02,-1.375\n", "run slider.xml --controls {} " + RUN, TABLE),
    Sample(
        "motion.csv",
        "time,z,x\n0,1.25,-1.375\n0.5,2,0\n",
        "run follow.toml --set motion={} " + RUN,
        TABLE,
        {"../follow.toml": FOLLOWER},
    ),
    Sample("deck.toml", DECK, INFO),
    Sample("task.toml", HOVER.replace("slider", "../slider"), INFO),
    Sample("scene.toml", SCENE, INFO),
    Sample("g000001.00100", circles(), INFO, WORDS),
    Sample("cameras.json", json.dumps([camera("café", cx=2.5)], indent=1, ensure_ascii=False), RENDER, (capital_keys,)),
    Sample("transforms.json", json.dumps(TRANSFORMS, indent=1), RENDER, (capital_keys, blank_lines)),
    Sample("cameras.txt", LENS, RENDER, WORDS, {"images.txt": IMAGE}),
    Sample("images.txt", IMAGE, RENDER, (fortran_exponents,), {"cameras.txt": LENS}),
    Sample(
        "text.ply",
        PLY,
        "convert {} out/a.ply --overwrite",
        WORDS,
        encodings=("utf-8",),
        line_ends=("\n", "\r\n"),
    ),
]
each_sample = pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.name)


def damaged(contents, dice):
    contents = bytearray(contents)
    for _ in range(dice.randint(1, 3)):
        at = dice.randrange(len(contents) + 1)
        splinters = [b"", dice.randbytes(1), "é".encode(), b"1e99", b"nan", contents[dice.randint(0, at) : at]]
        contents[at : at + dice.choice([0, 1, 1, 8, 1000])] = dice.choice(
            [*splinters, *b'" [ ] { , - . \n'.split(b" ")]
        )
    return bytes(contents)


@each_sample
def test_a_file_that_is_saved_again_gives_the_same_result(trine, sample):
    dice = random.Random(sample.name)
    expected = sample.result(trine, sample.text.encode())
    for _ in range(SAVINGS):
        contents = sample.saved_again(dice)
        assert sample.result(trine, contents) == expected, contents


@each_sample
def test_a_damaged_file_is_read_or_refused_by_name(trine, sample):
    dice = random.Random(sample.name)
    for _ in range(DAMAGES):
        contents = damaged(dice.choice([sample.text.encode()] * 3 + [sample.saved_again(dice)]), dice)
        command = [trine.program, *sample.arguments(trine, contents)]
        result = subprocess.run(command, cwd=trine.folder, capture_output=True, timeout=600)
        assert result.returncode in (0, 2), (contents, result.stderr)
        assert result.returncode == 0 or FOLDER.encode() in result.stderr, (contents, result.stderr)
