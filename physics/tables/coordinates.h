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
    int is_limited;
    float friction_loss, friction_impedance;
    int first_equality_row, equality_rows;  // if it is a row of an equality: the coordinates of all its rows
    int first_actuator, actuator_count;     // in actuators_by_coordinate
    float min_force, max_force;             // actuatorfrcrange: bounds on its actuators' total force
    float overlap;  // where the two margins overlap, `low` and `high` are both the middle, and each is this far short
    int equality;   // if it is a row of an equality: its index in eq_active
    int limits_force;
    int unused;
    SolParams sol_params;
};

HOST_FN Coordinate with_range(Coordinate coordinate, float low, float high) {
    float overlap = ((low + coordinate.margin) - (high - coordinate.margin)) / 2.0f, middle = (low + high) / 2.0f;
    coordinate.low = overlap > 0.0f ? middle : low + coordinate.margin;
    coordinate.high = overlap > 0.0f ? middle : high - coordinate.margin;
    coordinate.overlap = overlap > 0.0f ? overlap : 0.0f;
    return coordinate;
}

// The kinds of derived coordinate, and what each one's `a` and `b` are. Tendons come first, because others may read
// them.
CONST int DERIVED_FIXED_TENDON = 0;     // tendon_segments from a up to b
CONST int DERIVED_SPATIAL_TENDON = 1;   // the same
CONST int DERIVED_COUPLING = 2;         // a joint or tendon equality: the error of coordinate a, given b or NONE
CONST int DERIVED_BALL_ANGLE = 3;       // the angle of the ball joint a, for its limit
CONST int DERIVED_JOINT = 4;            // a transmission on the ball or free joint a, in its body's axes
CONST int DERIVED_JOINT_IN_PARENT = 5;  // the same, in its parent's axes
CONST int DERIVED_SITE = 6;             // a transmission at the site frames[a], in its axes
CONST int DERIVED_SITE_TO_REFSITE = 7;  // a transmission from the refsite frames[b] to the site frames[a], in b's axes
CONST int DERIVED_CONNECT_OR_WELD = 8;  // one row of the error of frame a from frame b
CONST int DERIVED_SLIDER_CRANK = 9;     // a transmission from the crank frames[a] to the slider frames[b]

CONST int EQUALITY_FLOATS = 11;  // in a row of eq_data
CONST int TORQUE_SCALE = 10;     // a weld's place for it there

struct ALIGNED DerivedCoordinate {
    vec3 linear;  // with `angular`: a transmission's gear, or the axis of an equality's row. A
                  // slider-crank's x is its gear, and y the length of its rod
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
    int is_cylinder;
    int unused[2];
};

DECLARE_PTR(Coordinate, 16)
DECLARE_PTR(DerivedCoordinate, 16)
DECLARE_PTR(JacobianEntry, 4)
DECLARE_PTR(JacobianColumnEntry, 4)
DECLARE_PTR(TendonSegment, 16)

END_KERNEL_TYPES
#endif
