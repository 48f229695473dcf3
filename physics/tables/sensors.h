// Sensors. A Sensor reads up to four numbers; contact and distance sensors have tables of their own.
#ifndef TRINE_PHYSICS_TABLES_SENSORS_H
#define TRINE_PHYSICS_TABLES_SENSORS_H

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
// The frame of a site, which is the sensor's zone:
CONST int SENSE_TOUCH = 16;
// A frame, read relative to the reference frame and in its axes:
CONST int SENSE_POSITION = 17, SENSE_ORIENTATION = 18, SENSE_X_AXIS = 19, SENSE_Y_AXIS = 20, SENSE_Z_AXIS = 21,
          SENSE_VELOCITY = 22, SENSE_ANGULAR_VELOCITY = 23;
// A frame, read in world axes:
CONST int SENSE_ACCELERATION = 24, SENSE_ANGULAR_ACCELERATION = 25;
// A frame, read in its own axes:
CONST int SENSE_GYRO = 26, SENSE_VELOCIMETER = 27, SENSE_ACCELEROMETER = 28, SENSE_MAGNETOMETER = 29, SENSE_FORCE = 30,
          SENSE_TORQUE = 31, SENSE_RANGEFINDER = 32;
// A frame, whose origin is read against the reference site or camera:
CONST int SENSE_INSIDE_SITE = 33, SENSE_PROJECTION = 34;
// None:
CONST int SENSE_POTENTIAL_ENERGY = 35, SENSE_KINETIC_ENERGY = 36, SENSE_ZERO = 37;

struct Sensor {
    int kind;
    int source, reference;  // what it reads, as above; and a frame
    int address, size;      // in sensordata
    float low, high;        // from its cutoff
};

// The shapes that one side of a contact may have.
struct ContactFilter {
    int first_body, end_body;
    int shape;  // or NONE, for any
};

// Bits of a contact sensor's data, in the order in which a slot holds them.
CONST int DATA_FOUND = 1, DATA_FORCE = 2, DATA_TORQUE = 4, DATA_DISTANCE = 8, DATA_POSITION = 16, DATA_NORMAL = 32,
          DATA_TANGENT = 64;
CONST int REDUCE_NONE = 0, REDUCE_MIN_DISTANCE = 1, REDUCE_MAX_FORCE = 2, REDUCE_NET_FORCE = 3;

struct ContactSensor {
    ContactFilter first, second;
    int zone;  // the frame of a site within which contacts must lie, or NONE
    int data, reduce;
    int address, slots, slot_size;  // in sensordata
};

CONST int READ_DISTANCE = 0, READ_NORMAL = 1, READ_FROM_TO = 2;

// It reads the nearest of some pairs of shapes.
struct DistanceSensor {
    int reading, address;
    int first_pair, pair_count;  // in sensed_pairs
    float cutoff;
};

struct SensedPair {
    int a, b;        // shapes, of which the lower kind comes first
    int is_swapped;  // whether a is the sensor's second
    float cutoff;
};

DECLARE_PTR(Sensor, 4)
DECLARE_PTR(ContactSensor, 4)
DECLARE_PTR(DistanceSensor, 4)
DECLARE_PTR(SensedPair, 4)

END_KERNEL_TYPES
#endif
