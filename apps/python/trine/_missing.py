"""What MuJoCo Warp has and Trine lacks. docs/warp.md lists the same names."""

from collections.abc import Iterable

CALLS = """
    camlight collision com_pos com_vel crb deriv_smooth_vel energy_pos energy_vel euler factor_m flex fwd_acceleration
    fwd_actuation fwd_kinematics fwd_position fwd_velocity implicit init_ctrl_history init_sensor_history inverse island
    make_constraint mul_m nxn_broadphase passive primitive_narrowphase read_ctrl read_sensor refit_splat_bvh rne
    rne_postconstraint rungekutta4 sap_broadphase sdf_narrowphase sensor_acc sensor_pos sensor_vel set_const_spring
    set_length_range solve solve_m step1 step2 subtree_vel tendon transmission xfrc_accumulate
    BiasType BroadphaseFilter BroadphaseType Callback ConeType Constraint DisableBit DynType EnableBit GainType GeomType
    IntegratorType JointType ObjType OverflowType SolverType Statistic TrnType
""".split()  # noqa: SIM905

DATA = """
    M actuator_moment cdof_dot cinert crb efc history ncollision ne nefc nf nl overflow qLD qLDiagInv qacc_warmstart
    qfrc_inverse solver_niter ten_J ten_wrapadr ten_wrapnum userdata wrap_obj wrap_xpos
""".split()  # noqa: SIM905

CONTACT = ["efc_address", "solimp", "solref", "solreffriction", "type"]


def missing(owner: str, name: str, lacked: Iterable[str], present: Iterable[str]) -> AttributeError:
    if name in lacked:
        return AttributeError(f"MuJoCo Warp's {owner} has {name!r}, and Trine's lacks it; see docs/warp.md")
    return AttributeError(f"Trine's {owner} has no {name!r}; it has {', '.join(present)}")
