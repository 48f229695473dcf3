"""What a released Trine stored opens in the viewer."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

STORED = Path(__file__).parents[2] / "stored/v1"


def test_a_saved_view_restores_its_camera_and_settings(view, trine):
    shutil.copytree(STORED / "inputs", trine.folder / "inputs")
    saved = json.loads((STORED / "inputs/strider.xml.view.json").read_text())
    state = view("inputs/strider.xml", "--paused").settled()
    assert (state["error"], state["worlds"]) == ("", 4)
    assert state["settings"]["noise"] == pytest.approx(0.3)
    distance = np.linalg.norm(np.subtract(state["position"], saved["camera"]["target"]))
    assert distance == pytest.approx(saved["camera"]["distance"], rel=1e-4)
