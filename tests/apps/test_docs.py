"""The README and docs/ against the program and the tree."""

import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCED = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)
USAGE_ERROR = "Run with --help"

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def prose(page):
    return FENCED.sub("", page.read_text())


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page)):
        name, _, anchor = link.partition("#")
        yield (page.parent / name).resolve() if name else page, anchor


def commands(page):
    """The arguments of each `trine` in a block of shell."""
    scripts = "".join(text for language, text in FENCED.findall(page.read_text()) if language == "sh")
    for line in re.findall(r"(?:^|[ /])trine ([a-z][^;\n]*)", scripts.replace("\\\n", ""), re.MULTILINE):
        yield shlex.split(re.sub(r"\$\(\(.*?\)\)", "1", line), comments=True)


@each_page
def test_links_lead_somewhere(page):
    for target, anchor in links(page):
        assert target.exists()
        assert not anchor or anchor in anchors(target), target


def test_the_readme_lists_every_page_and_every_picture_is_shown():
    assert set(PAGES[1:]) <= {target for target, _ in links(PAGES[0])}
    assert set((ROOT / "docs").glob("*.png")) <= {target for page in PAGES for target, _ in links(page)}


@each_page
def test_named_assets_and_sources_exist(page):
    named = set(re.findall(r"\bassets/[\w/.]*[\w/]", page.read_text()))
    named |= set(
        re.findall(
            r"`((?:apps|cmake|compute|engine|foundation|particles|physics|splatting|tests)/[\w/]*(?:/|\.\w+))`",
            prose(page),
        )
    )
    imagined = {"physics/scale.h", "physics/models/", "particles/geqdsk/"}  # an example, and folders of TRINE_DATA
    assert [name for name in named - imagined if not (ROOT / name).exists()] == []


def test_commands_get_past_the_parser(trine):
    """In an empty folder with no display, so that each stops for want of its file and none does its work."""
    assert USAGE_ERROR in trine.refuses("run", "missing.xml", "--out", "run", "--wrlds", 2)
    headless = {name: value for name, value in os.environ.items() if not name.endswith("DISPLAY")}
    found = [arguments for page in PAGES for arguments in commands(page)]
    assert {arguments[0] for arguments in found} == {
        "devices",
        "info",
        "run",
        "train",
        "export",
        "render",
        "view",
        "convert",
        "align",
    }
    for arguments in found:
        process = trine.start(*arguments, env=headless, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
        message = process.communicate()[1]
        assert USAGE_ERROR not in message, arguments
        assert process.returncode == 0 or "trine: " in message, arguments


@pytest.mark.parametrize("command", ["info", "run", "train", "render", "view", "convert", "align"])
def test_every_option_is_in_the_manual(trine, command):
    options = set(re.findall(r"^  (--[\w-]+)", trine(command, "--help").stdout, re.MULTILINE))
    assert options
    assert options <= set(re.findall(r"--[\w-]+", "".join(page.read_text() for page in PAGES)))
