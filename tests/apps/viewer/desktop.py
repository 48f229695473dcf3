"""A real window under Xvfb, driven by real mouse and key events."""

import json
import os
import subprocess
import time

import numpy as np
from PIL import ImageGrab
from Xlib import X, display
from Xlib.protocol import event

PATIENCE = 240  # s; lavapipe takes long to compile a kernel


class Desktop:
    def __init__(self, size="1360x860"):
        reader, writer = os.pipe()
        command = ["Xvfb", "-displayfd", str(writer), "-screen", "0", f"{size}x24", "-nolisten", "tcp", "-noreset"]
        self.server = subprocess.Popen(command, pass_fds=[writer], stderr=subprocess.DEVNULL)
        os.close(writer)
        self.middle = [int(side) // 2 for side in size.split("x")]
        with os.fdopen(reader) as number:
            self.name = ":" + number.readline().strip()

    def close(self):
        self.server.terminate()
        self.server.wait()


class Window:
    """`state` is what the viewer says of its latest frame. Its "places" are those of the controls."""

    def __init__(self, desktop, program, folder, *arguments, validate=True):
        self.desktop, self.folder, self.closed = desktop, folder, False
        self.report, self.log = folder / "report.json", folder / "viewer.log"
        self.report.unlink(missing_ok=True)
        self.environment = {**os.environ, "DISPLAY": desktop.name, "TRINE_VIEW_REPORT": str(self.report)}
        self.environment.pop("WAYLAND_DISPLAY", None)
        if validate:
            self.environment["TRINE_VULKAN_VALIDATION"] = "1"
        # An earlier test may have left the pointer over a tooltip's control, or failed with a button or a key down.
        self.send("mousemove", *desktop.middle, "mouseup", 1, "mouseup", 2, "mouseup", 3, "keyup", "ctrl")
        with open(self.log, "w") as log:
            command = [program, "view", *map(str, arguments)]
            self.process = subprocess.Popen(command, cwd=folder, env=self.environment, stderr=log)
        self.until(lambda state: not state["loading"])
        self.id = self.send("search", "--onlyvisible", "--name", "Trine").split()[-1]
        self.send("windowmove", self.id, 0, 0, "windowfocus", "--sync", self.id)
        self.until(lambda state: "kind" not in state or "resolution" in state)

    @property
    def state(self):
        return json.loads(self.report.read_text()) if self.report.exists() else None

    def until(self, holds):
        deadline = time.monotonic() + PATIENCE
        while True:
            state = self.state
            if state is not None and holds(state):
                return state
            assert self.process.poll() is None, self.log.read_text()
            assert time.monotonic() < deadline, f"{state}\n{self.log.read_text()}"
            time.sleep(0.02)

    def frames(self, count):
        first = self.state["window_frames"]
        return self.until(lambda state: state["window_frames"] >= first + count)

    def send(self, *words):
        command = ["xdotool", *map(str, words)]
        return subprocess.run(command, env=self.environment, check=True, capture_output=True, text=True).stdout

    def act(self, *words):
        """Returns once the viewer has taken the events."""
        self.send(*words)
        self.frames(2)
        return self.until(lambda state: not state["events_wait"])

    def settled(self):
        self.frames(3)
        shown = None
        # On a busy machine, the screen is some frames behind, and a new picture may be ordered late.
        for _ in range(10):
            self.until(lambda state: state["final"])
            state = self.frames(2)
            before, shown = shown, self.picture("scene")
            if state["final"] and self.state["final"] and np.array_equal(before, shown):
                break
        return state

    def key(self, *keys):
        return self.act("key", *keys)

    def place(self, where, across=0.5, down=0.5):
        if not isinstance(where, str):
            return np.array(where)
        left, top, right, bottom = self.until(lambda state: where in state["places"])["places"][where]
        return np.array([left + across * (right - left), top + down * (bottom - top)])

    def move(self, where, **shares):
        return self.act("mousemove", *self.place(where, **shares).round().astype(int))

    def click(self, where, **shares):
        for _ in range(3):  # a card takes some frames to fit new contents, and its controls move meanwhile
            aimed_at = self.place(where, **shares)
            self.move(aimed_at)
            if np.abs(self.place(where, **shares) - aimed_at).max() < 2:
                break
        return self.act("click", 1)

    def choose(self, where, name):
        self.click(where)
        places = self.frames(2)["places"]
        return self.click(next(place for place in places if place.startswith(f"{where}/{name}")))

    def hold(self, where, by, button=1):
        start = self.place(where)
        self.move(start)
        self.act("mousedown", button)
        for share in (0.3, 0.6, 1):
            self.move(start + share * np.array(by))

    def drag(self, where, by, button=1):
        self.hold(where, by, button)
        return self.act("mouseup", button)

    def type_into(self, slider, value):
        self.move(slider)
        self.act("keydown", "ctrl", "click", 1, "keyup", "ctrl")
        self.act("type", "--", value)
        return self.key("Return")

    def picture(self, where=None):
        box = tuple(map(int, self.state["places"][where])) if where else None
        return np.asarray(ImageGrab.grab(box, xdisplay=self.desktop.name).convert("RGB")).astype(int)

    def drop(self, path):
        """As a file manager does, by the XDND protocol."""
        screen = display.Display(self.desktop.name)
        atom = screen.intern_atom
        source = screen.screen().root.create_window(0, 0, 1, 1, 0, X.CopyFromParent)
        target = screen.create_resource_object("window", int(self.id))
        source.set_selection_owner(atom("XdndSelection"), X.CurrentTime)
        for name, data in [
            ("XdndEnter", [5 << 24, atom("text/uri-list"), 0, 0]),
            ("XdndPosition", [0, 200 << 16 | 200, X.CurrentTime, atom("XdndActionCopy")]),
            ("XdndDrop", [0, X.CurrentTime, 0, 0]),
        ]:
            target.send_event(event.ClientMessage(window=target, client_type=atom(name), data=(32, [source.id, *data])))
        while (asked := screen.next_event()).type != X.SelectionRequest:
            pass
        asked.requestor.change_property(asked.property, asked.target, 8, f"{path.as_uri()}\r\n".encode())
        fields = {name: getattr(asked, name) for name in ("time", "requestor", "selection", "target", "property")}
        asked.requestor.send_event(event.SelectionNotify(**fields))
        while getattr(screen.next_event(), "client_type", None) != atom("XdndFinished"):
            pass
        screen.close()

    def quit(self):
        """Any complaint of the validation layer, even while it closes, makes it fail."""
        self.send("key", "Escape", "ctrl+q")
        assert self.process.wait(PATIENCE) == 0, self.log.read_text()
        assert "validation" not in self.log.read_text().lower()
        self.closed = True
