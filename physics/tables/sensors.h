// Sensors, and the geoms that rangefinders see.
#ifndef TRINE_PHYSICS_TABLES_SENSORS_H
#define TRINE_PHYSICS_TABLES_SENSORS_H

#include "physics/tables/articulation.h"

BEGIN_KERNEL_TYPES

// Of a coordinate:
CONST int SENSE_LENGTH = 0, SENSE_SPEED = 1, SENSE_ACTUATION = 2, SENSE_DRIVE_FORCES = 3, SENSE_LIMIT_DEPTH = 4,
          SENSE_LIMIT_SPEED = 5, SENSE_LIMIT_FORCE = 6;
// Of an actuator:
CONST int SENSE_ACTUATOR_LENGTH = 7, SENSE_ACTUATOR_SPEED = 8, SENSE_ACTUATOR_FORCE = 9;
// Of a ball joint, and of nothing:
CONST int SENSE_BALL_QUATERNION = 10, SENSE_BALL_SPIN = 11, SENSE_CLOCK = 12;
// Of a body's subtree:
CONST int SENSE_CENTRE = 13, SENSE_CENTRE_VELOCITY = 14, SENSE_ANGULAR_MOMENTUM = 15;
// Of a target:
CONST int SENSE_TOUCH = 16;
// Of a frame, relative to the reference frame and in its axes:
CONST int SENSE_POSITION = 17, SENSE_ORIENTATION = 18, SENSE_X_AXIS = 19, SENSE_Y_AXIS = 20, SENSE_Z_AXIS = 21,
          SENSE_VELOCITY = 22, SENSE_SPIN = 23;
// Of a frame, in the world's axes:
CONST int SENSE_ACCELERATION = 24, SENSE_ANGULAR_ACCELERATION = 25;
// Of a frame, in its own axes:
CONST int SENSE_GYRO = 26, SENSE_VELOCIMETER = 27, SENSE_ACCELEROMETER = 28, SENSE_MAGNETOMETER = 29, SENSE_FORCE = 30,
          SENSE_TORQUE = 31, SENSE_RANGE = 32;

struct Sensor {
    int kind;
    int source, reference;
    int address, size;  // in sensordata
    float low, high;    // from its cutoff
};

// What a ray can hit. A hull stands for any triangles: a whole mesh, or a terrain.
struct ALIGNED Target {
    Frame frame;
    vec3 size;  // as in MuJoCo
    int kind;
    int first_node, end_node;
    int geom;  // or NONE, for a touch sensor's zone
    int unused;
};

// A bounding volume hierarchy, in depth-first order.
struct ALIGNED RayNode {
    vec3 low;
    int end;  // of its subtree
    vec3 high;
    int first_corner;  // of a leaf's one triangle, or NONE
};

DECLARE_PTR(Sensor, 4)
DECLARE_PTR(Target, 16)
DECLARE_PTR(RayNode, 16)

END_KERNEL_TYPES
#endif
