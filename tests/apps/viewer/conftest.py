import os
import subprocess

import pytest
from desktop import Desktop, Window


@pytest.fixture(scope="session")
def desktop():
    made = Desktop()
    yield made
    made.close()


@pytest.fixture
def no_display():
    return {name: value for name, value in os.environ.items() if "DISPLAY" not in name}


@pytest.fixture
def view(trine, lacks, no_display, request):
    """Opens a window on the cpu backend, and checks that it closes cleanly."""
    answer = subprocess.run([trine.program, "view"], env=no_display, capture_output=True, text=True)
    if "this build has no viewer" in answer.stderr:
        if "sanitize" in trine.program.parts:
            pytest.skip("the sanitizers' build has no Vulkan, and so no viewer")
        lacks("viewer", "this build has no viewer")
    windows = []

    def start(*arguments, backend="cpu", size="900x760"):
        options = ["--backend", backend, "--size", size]
        windows.append(Window(request.getfixturevalue("desktop"), trine.program, trine.folder, *arguments, *options))
        return windows[-1]

    yield start
    try:
        for window in windows:
            if window.process.poll() is None:
                window.quit()
            assert window.closed, window.log.read_text()
    finally:
        for window in windows:
            window.process.kill()
