// Whatever has one length and one speed, and can be driven, limited or held.
//
// Coordinate i < nv is dof i. The rest are levers: functions of qpos, such as a tendon's length or
// one component of a weld's error. A lever's gradient has an arm for each dof that can move it.
#ifndef TRINE_PHYSICS_TABLES_COORDINATES_H
#define TRINE_PHYSICS_TABLES_COORDINATES_H

#include "physics/tables/articulation.h"

BEGIN_KERNEL_TYPES

// How a constraint row yields, from solref and solimp. See contact/softness.h.
struct ALIGNED Softness {
    float shallow, deep;  // the impedance r at no violation, and at the full width
    float inverse_width, midpoint, power;
    float rate;         // K / B, 1/s
    float give;         // 1 / (h B)
    float restitution;  // zero unless the row is bouncy
};

struct ALIGNED Coordinate {
    float low, high;  // limits less their margin, or UNBOUNDED
    float margin;
    float inverse_weight;  // MuJoCo's invweight0
    float friction_loss, friction_impedance;
    int first_sibling, sibling_count;  // if it is held at zero: the coordinates of its equality
    int first_drive, drive_count;      // its actuators, in `drives`
    float min_force, max_force;        // of all actuation together
    Softness softness;
};

// Tendons come first, because other levers may read them.
CONST int LEVER_FIXED_TENDON = 0;    // over spans a to b
CONST int LEVER_SPATIAL_TENDON = 1;  // the same
CONST int LEVER_COUPLING = 2;        // the error of coupling a
CONST int LEVER_BALL_ANGLE = 3;      // of joint a
CONST int LEVER_GEARS = 4;           // on the ball or free joint a, in its body's axes
CONST int LEVER_PARENT_GEARS = 5;    // the same, in its parent's axes
CONST int LEVER_THRUSTER = 6;        // at frame a, in its axes
CONST int LEVER_SERVO = 7;           // from frame b to frame a, in b's axes
CONST int LEVER_GAP = 8;             // between frames a and b: in world axes, and the vector part of a quaternion

struct ALIGNED Lever {
    vec3 linear;  // these two choose and scale a component
    int kind;
    vec3 angular;
    int common_links;  // of a servo's two bodies
    int a, b;
    int first_arm, arm_count;  // in order of dof, with every ancestor of each
    float stiffness, damping;
    float slack_low, slack_high;  // the spring is slack between these lengths
};

struct Arm {
    int lever, dof;
};

struct ArmOfDof {
    int lever, arm;
};

// A fixed tendon's term, scale times the position of dof `from`; or a spatial tendon's way between two frames.
struct ALIGNED Span {
    int from, to;
    float scale;
    int obstacle;  // the frame of a sphere or cylinder, or NONE
    int side;      // a frame on the side to pass, or NONE
    float radius;
    int is_cylinder;
    int unused;
};

// a - reference_a = polynomial(b - reference_b), for two coordinates. b may be NONE.
struct Coupling {
    int a, b;
    float reference_a, reference_b;
    float coefficients[5];
};

CONST int DYNAMICS_NONE = 0, DYNAMICS_INTEGRATOR = 1, DYNAMICS_FILTER = 2, DYNAMICS_EXACT_FILTER = 3,
          DYNAMICS_MUSCLE = 4;

// force = dot(gain, s) * input + dot(bias, s), with s = (1, length, speed). The input is its control or its activation.
struct ALIGNED Actuator {
    vec3 gain;
    float gear;
    vec3 bias;
    int coordinate;  // or NONE, for adhesion
    float min_control, max_control, min_force, max_force;
    int gain_muscle, bias_muscle;  // in place of the affine laws, or NONE
    int dynamics, activation;
    vec3 times;  // of the dynamics: a filter's; or a muscle's to rise and fall, and the width that blends them
    int acts_early;
    float min_activation, max_activation;
    int adhesive_body;  // or NONE
    int enabled;
    float period;  // a servo on a rotation takes the short way to its target; zero for other actuators
    int unused[3];
};

// Lengths and speeds are in units of the optimal length, and forces in units of the peak.
struct Muscle {
    float length_offset, length_scale;  // from the actuator's length
    float speed_scale, peak_force;
    float min_length, max_length, passive_force, stretching_force;
};

DECLARE_PTR(Coordinate, 16)
DECLARE_PTR(Lever, 16)
DECLARE_PTR(Arm, 4)
DECLARE_PTR(ArmOfDof, 4)
DECLARE_PTR(Span, 16)
DECLARE_PTR(Coupling, 4)
DECLARE_PTR(Actuator, 16)
DECLARE_PTR(Muscle, 4)

END_KERNEL_TYPES
#endif
