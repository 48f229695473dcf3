"""MuJoCo Warp's calls that fill the caller's arrays. These are all on the host, or all on the worlds' GPU."""

from collections.abc import Sequence
from enum import IntFlag
from typing import Any

import numpy as np

from trine import _check
from trine._data import Data, HostArray, as_input, as_mask, as_output
from trine._errors import InputError
from trine._warp_model import Model, worlds_of


class State(IntFlag):
    """The parts of a state vector, as mjtState. Trine's models have no history, user data or plugins."""

    TIME = 1
    QPOS = 2
    QVEL = 4
    ACT = 8
    HISTORY = 16
    WARMSTART = 32
    CTRL = 64
    QFRC_APPLIED = 128
    XFRC_APPLIED = 256
    EQ_ACTIVE = 512
    MOCAP_POS = 1024
    MOCAP_QUAT = 2048
    USERDATA = 4096
    PLUGIN = 8192
    PHYSICS = QPOS | QVEL | ACT | HISTORY
    FULLPHYSICS = TIME | PHYSICS | PLUGIN
    USER = CTRL | QFRC_APPLIED | XFRC_APPLIED | EQ_ACTIVE | MOCAP_POS | MOCAP_QUAT | USERDATA
    INTEGRATION = FULLPHYSICS | USER | WARMSTART


def get_state(m: Model, d: Data, state: Any, sig: int, active: Any = None) -> None:
    """Fills (nworld, size) of float32 as mj_getState does, for all worlds or where the mask `active` is set."""
    worlds_of(m, d).get_state(as_output(d, "state", state), _signature(sig), as_mask(d, "active", active))


def set_state(m: Model, d: Data, state: Any, sig: int, active: Any = None) -> None:
    worlds_of(m, d).set_state(as_input(d, "state", state, np.float32), _signature(sig), as_mask(d, "active", active))


def rays(
    m: Model,
    d: Data,
    pnt: Any,
    vec: Any,
    geomgroup: Sequence[float] | None,
    flg_static: bool,
    bodyexclude: Any,
    dist: Any,
    geomid: Any,
    normal: Any,
    rc: object = None,
) -> None:
    """The nearest hits of rays (1 or nworld, nray, 3), as mj_ray finds them. A miss has a distance and a geom of -1.

    `geomgroup` is six flags, or None or six times -1 for all groups. `bodyexclude` has a body for each ray, or is None.
    """
    flags = np.ones(6) if geomgroup is None else _check.floats("geomgroup", list(geomgroup), (6,))
    worlds_of(m, d).rays(
        as_input(d, "pnt", pnt, np.float32),
        as_input(d, "vec", vec, np.float32),
        sum(1 << group for group, flag in enumerate(flags) if flag != 0),
        bool(flg_static),
        None if bodyexclude is None else as_input(d, "bodyexclude", bodyexclude, np.int32),
        as_output(d, "dist", dist),
        as_output(d, "geomid", geomid),
        as_output(d, "normal", normal),
    )


def ray(
    m: Model,
    d: Data,
    pnt: Any,
    vec: Any,
    geomgroup: Sequence[float] | None = None,
    flg_static: bool = True,
    bodyexclude: int = -1,
    rc: object = None,
) -> tuple[HostArray, HostArray, HostArray]:
    """The same for one ray in each world, (1 or nworld, 1, 3). It gives dist, geomid and normal on the host."""
    _check.instance("d", d, Data)
    dist, geomid = np.empty((d.nworld, 1), np.float32), np.empty((d.nworld, 1), np.int32)
    normal = np.empty((d.nworld, 1, 3), np.float32)
    origins, directions = _check.floats("pnt", pnt), _check.floats("vec", vec)
    rays(m, d, origins, directions, geomgroup, flg_static, [bodyexclude], dist, geomid, normal)
    return dist.view(HostArray), geomid.view(HostArray), normal.view(HostArray)


def jac(m: Model, d: Data, jacp: Any, jacr: Any, point: Any, body: Any) -> None:
    """Fills the Jacobians, each (nworld, 3, nv) or None, of a point (nworld, 3) that moves with a body (nworld,)."""
    worlds_of(m, d).jac(
        None if jacp is None else as_output(d, "jacp", jacp),
        None if jacr is None else as_output(d, "jacr", jacr),
        as_input(d, "point", point, np.float32),
        as_input(d, "body", body, np.int32),
    )


def contact_force(m: Model, d: Data, contact_ids: Any, to_world_frame: bool, force: Any) -> None:
    """Fills (n, 6) with the force and then the torque of n rows of d.contact."""
    ids = as_input(d, "contact_ids", contact_ids, np.int32)
    worlds_of(m, d).contact_force(ids, bool(to_world_frame), as_output(d, "force", force))


def transition_fd(m: Model, d: Data, eps: float = 1e-4, A: Any = None, B: Any = None) -> tuple[Any, Any]:  # noqa: N803
    """The derivatives of each world's next step, as mjd_transitionFD gives them with centred differences.

    With n = 2 nv + na, A is (nworld, n, n) and B is (nworld, n, nu). They are new arrays on the host, unless both are
    given. `eps` is the step in positions. Nothing in `d` changes.
    """
    worlds = worlds_of(m, d)
    if (A is None) != (B is None):
        raise InputError("give both of A and B, or neither")
    n = 2 * m.nv + m.na
    a = np.empty((d.nworld, n, n), np.float32).view(HostArray) if A is None else A
    b = np.empty((d.nworld, n, m.nu), np.float32).view(HostArray) if B is None else B
    worlds.transition_fd(as_output(d, "A", a), as_output(d, "B", b), _check.real("eps", eps))
    return a, b


def _signature(sig: int) -> int:
    return _check.integer("sig", int(sig), 0, State.INTEGRATION)
