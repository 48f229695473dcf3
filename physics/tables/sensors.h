// Sensors, and the geoms that rangefinders see.
#ifndef TRINE_PHYSICS_TABLES_SENSORS_H
#define TRINE_PHYSICS_TABLES_SENSORS_H

#include "compute/kernels/bvh_node.h"
#include "physics/tables/articulation.h"

BEGIN_KERNEL_TYPES

// The kinds of sensor, grouped by what their `source` is. A coordinate:
CONST int SENSE_LENGTH = 0, SENSE_LENGTH_RATE = 1, SENSE_JOINT_ACTUATOR_FORCE = 2, SENSE_TENDON_ACTUATOR_FORCE = 3,
          SENSE_LIMIT_POSITION = 4, SENSE_LIMIT_VELOCITY = 5, SENSE_LIMIT_FORCE = 6;
// An actuator:
CONST int SENSE_ACTUATOR_LENGTH = 7, SENSE_ACTUATOR_VELOCITY = 8, SENSE_ACTUATOR_FORCE = 9;
// A ball joint; and the clock, which has none:
CONST int SENSE_BALL_QUATERNION = 10, SENSE_BALL_ANGULAR_VELOCITY = 11, SENSE_CLOCK = 12;
// The root body of a subtree:
CONST int SENSE_SUBTREE_COM = 13, SENSE_SUBTREE_VELOCITY = 14, SENSE_ANGULAR_MOMENTUM = 15;
// A Target, the sensor's zone:
CONST int SENSE_TOUCH = 16;
// A frame, read relative to the reference frame and in its axes:
CONST int SENSE_POSITION = 17, SENSE_ORIENTATION = 18, SENSE_X_AXIS = 19, SENSE_Y_AXIS = 20, SENSE_Z_AXIS = 21,
          SENSE_VELOCITY = 22, SENSE_ANGULAR_VELOCITY = 23;
// A frame, read in world axes:
CONST int SENSE_ACCELERATION = 24, SENSE_ANGULAR_ACCELERATION = 25;
// A frame, read in its own axes:
CONST int SENSE_GYRO = 26, SENSE_VELOCIMETER = 27, SENSE_ACCELEROMETER = 28, SENSE_MAGNETOMETER = 29, SENSE_FORCE = 30,
          SENSE_TORQUE = 31, SENSE_RANGEFINDER = 32;

struct Sensor {
    int kind;
    int source, reference;  // what it reads, as above; and a frame
    int address, size;      // in sensordata
    float low, high;        // from its cutoff
};

// What a ray can hit. A hull stands for any triangles: a whole mesh, or a height field.
struct ALIGNED Target {
    Frame frame;
    vec3 size;  // as in MuJoCo
    int kind;
    int root_node;  // of the triangles' BVH, in ray_nodes
    int geom;       // or NONE, for a touch sensor's zone
    int unused[2];
};

DECLARE_PTR(Sensor, 4)
DECLARE_PTR(Target, 16)

END_KERNEL_TYPES
#endif
