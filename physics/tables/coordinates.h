// Scalar coordinates, on which actuators, limits, friction loss and equalities act. Each has a length and a velocity.
//
// Coordinate i < nv is dof i. The others are derived coordinates, which are functions of qpos: the length of a tendon
// or a transmission, a ball joint's angle, or one row of an equality's error. Together those have one sparse Jacobian,
// with a row for each, and a non-zero for each dof that can change it.
#ifndef TRINE_PHYSICS_TABLES_COORDINATES_H
#define TRINE_PHYSICS_TABLES_COORDINATES_H

#include "physics/tables/articulation.h"

BEGIN_KERNEL_TYPES

// A constraint's solref and solimp, as the solvers read them.
struct ALIGNED SolParams {
    float dmin, dmax;  // solimp: the impedance at no violation, and at the full width
    float inverse_width, midpoint, power;

    // For `anchored`, which replaces an underdamped spring by a critically damped one and a restitution:
    float recovery_rate;       // K / B, 1/s
    float damping_compliance;  // 1 / (h B)
    float restitution;         // zero unless solref's damping ratio is low

    float stiffness, damping;  // solref's K, 1/s^2, and B, 1/s
    float friction_damping;    // B of the friction rows, from solreffriction
    int unused;
};

struct ALIGNED Coordinate {
    float low, high;  // the limits, moved inwards by the margin; or UNBOUNDED
    float margin;
    float inverse_weight;  // MuJoCo's invweight0
    float friction_loss, friction_impedance;
    int first_equality_row, equality_rows;  // if it is a row of an equality: the coordinates of all its rows
    int first_actuator, actuator_count;     // in actuators_by_coordinate
    float min_force, max_force;             // actuatorfrcrange: bounds on its actuators' total force
    float overlap;  // where the two margins overlap, `low` and `high` are both the middle, and each is this far short
    int equality;   // if it is a row of an equality: its index in eq_active
    int unused[2];
    SolParams sol_params;
};

// The kinds of derived coordinate, and what each one's `a` and `b` are. Tendons come first, because others may read
// them.
CONST int DERIVED_FIXED_TENDON = 0;     // tendon_segments from a up to b
CONST int DERIVED_SPATIAL_TENDON = 1;   // the same
CONST int DERIVED_COUPLING = 2;         // a joint or tendon equality: the error of couplings[a]
CONST int DERIVED_BALL_ANGLE = 3;       // the angle of the ball joint a, for its limit
CONST int DERIVED_JOINT = 4;            // a transmission on the ball or free joint a, in its body's axes
CONST int DERIVED_JOINT_IN_PARENT = 5;  // the same, in its parent's axes
CONST int DERIVED_SITE = 6;             // a transmission at the site frames[a], in its axes
CONST int DERIVED_SITE_TO_REFSITE = 7;  // a transmission from the refsite frames[b] to the site frames[a], in b's axes
CONST int DERIVED_CONNECT_OR_WELD = 8;  // one row of the error of frame a from frame b

struct ALIGNED DerivedCoordinate {
    vec3 linear;  // with `angular`: a transmission's gear, or the axis of an equality's row
    int kind;
    vec3 angular;
    int common_ancestors;  // the dofs that move both a site and its refsite
    int a, b;
    int first_nonzero, nonzero_count;  // its row of the Jacobian: sorted by dof, and with every ancestor of each dof
    float stiffness, damping;
    float springlength_low, springlength_high;  // the spring exerts no force between these lengths
};

// The row and column of a non-zero of the Jacobian.
struct JacobianEntry {
    int derived, dof;
};

// A non-zero in a dof's column: its row, and its index among all non-zeros.
struct JacobianColumnEntry {
    int derived, nonzero;
};

// A fixed tendon's term, scale * the position of dof `from`; or a spatial tendon's path between two frames.
struct ALIGNED TendonSegment {
    int from, to;
    float scale;
    int wrap_geom;  // the frame of a sphere or cylinder, or NONE
    int side;       // the frame of the side site, or NONE
    float radius;   // of the wrapping geom
    int is_cylinder;
    int unused;
};

// A joint or tendon equality between coordinates a and b:  a - reference_a = polynomial(b - reference_b). b may be
// NONE.
struct Coupling {
    int a, b;
    float reference_a, reference_b;
    float coefficients[5];
};

CONST int DYNAMICS_NONE = 0, DYNAMICS_INTEGRATOR = 1, DYNAMICS_FILTER = 2, DYNAMICS_EXACT_FILTER = 3,
          DYNAMICS_MUSCLE = 4;

// force = dot(gain, s) * input + dot(bias, s), with s = (1, length, velocity). The input is ctrl or the activation.
struct ALIGNED Actuator {
    vec3 gain;
    float gear;
    vec3 bias;
    int coordinate;  // its transmission; or NONE, for adhesion
    float min_control, max_control, min_force, max_force;
    int gain_muscle, bias_muscle;  // in `muscles`, in place of the affine gain or bias; or NONE
    int dynamics, activation;      // its dyntype, and its index in act or NONE
    vec3 times;  // dynprm: a filter's time constant; or a muscle's two, and the width that blends them
    int actearly;
    float min_activation, max_activation;
    int adhesive_body;  // or NONE
    int enabled;
    float period;  // of the length, for a position servo on a rotation, which takes the short way round; else zero
    int unused[3];
};

// Lengths and velocities are in units of the optimal length, and forces in units of the peak force.
struct Muscle {
    float length_offset, length_scale;  // from the actuator's length
    float speed_scale, peak_force;
    float min_length, max_length, fpmax, fvmax;
};

DECLARE_PTR(Coordinate, 16)
DECLARE_PTR(DerivedCoordinate, 16)
DECLARE_PTR(JacobianEntry, 4)
DECLARE_PTR(JacobianColumnEntry, 4)
DECLARE_PTR(TendonSegment, 16)
DECLARE_PTR(Coupling, 4)
DECLARE_PTR(Actuator, 16)
DECLARE_PTR(Muscle, 4)

END_KERNEL_TYPES
#endif
