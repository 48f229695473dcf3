// Sensor readings. A reading has up to four numbers, except those of contact and distance sensors.
#ifndef TRINE_PHYSICS_SENSORS_SENSORS_H
#define TRINE_PHYSICS_SENSORS_SENSORS_H

#include "physics/constraint/coordinate_rows.h"
#include "physics/coordinates/jacobian.h"
#include "physics/dynamics/actuators.h"
#include "physics/sensors/bodies.h"
#include "physics/sensors/contact_sensors.h"
#include "physics/sensors/energy.h"
#include "physics/sensors/rays.h"
#include "physics/step/arena.h"
#include "physics/step/store.h"

FN vec4 one_number(float x) { return vec4(x, 0.0f, 0.0f, 0.0f); }
FN vec4 three_numbers(vec3 v) { return vec4(v, 0.0f); }
FN vec4 scalar_first(vec4 q) { return vec4(q.w, q.x, q.y, q.z); }
FN float number_of(vec4 v, int i) { return i < 3 ? vec3(v)[i] : v.w; }

FN float read_coordinate(int kind, int i) {
    if (kind == SENSE_LENGTH) return length_of(i);
    if (kind == SENSE_LENGTH_RATE) return velocity_of(i);
    if (kind == SENSE_JOINT_ACTUATOR_FORCE) return QFRC_ACTUATOR(i);
    if (kind == SENSE_TENDON_ACTUATOR_FORCE) {
        Coordinate coordinate = COORDINATE(i);
        float sum = 0.0f;
        FOR_RANGE(d, 0, coordinate.actuator_count)
            sum += ACTUATOR_FORCE(MODEL.actuators_by_coordinate.at[coordinate.first_actuator + d]);
        return sum;
    }
    LimitRow limit = limit_row(i);
    if (kind == SENSE_LIMIT_POSITION) return min(limit.violation, 0.0f);
    return limit.side * (kind == SENSE_LIMIT_VELOCITY ? velocity_of(i) : LIMIT_FORCE(i));
}

FN float read_actuator(int kind, int a, int contacts) {
    if (kind == SENSE_ACTUATOR_FORCE) return ACTUATOR_FORCE(a);
    return transmission_state(ACTUATOR(a), contacts)[kind == SENSE_ACTUATOR_LENGTH ? 1 : 2];
}

FN vec4 read_ball(int kind, Joint joint) {
    if (kind == SENSE_BALL_ANGULAR_VELOCITY) return three_numbers(load3(args.arena.qvel + joint.dof));
    return scalar_first(load_quaternion(args.arena.qpos + joint.qpos));
}

FN vec3 read_subtree(int kind, int root) {
    SubtreeMomentum subtree = subtree_momentum(root);
    if (kind == SENSE_SUBTREE_COM) return subtree.centre;
    return kind == SENSE_SUBTREE_VELOCITY ? subtree.velocity : subtree.angular_momentum;
}

FN bool reads_subtree(int kind) { return kind >= SENSE_SUBTREE_COM && kind <= SENSE_ANGULAR_MOMENTUM; }

// The whole warp works on each lane's subtree in turn. Returns this lane's reading, if it `asks` for one.
FN vec3 read_subtrees(Sensor sensor, bool asks) {
    vec3 own = vec3(0.0f);
    NO_UNROLL for (uint waiting = warp_ballot(asks); waiting != 0u; waiting &= waiting - 1u) {
        int asker = findLSB(waiting);
        vec3 reading = read_subtree(warp_read(sensor.kind, asker), warp_read(sensor.source, asker));
        if (asker == warp_lane()) own = reading;
    }
    return own;
}

// A body's velocity at a point, relative to the body `observer`, in the given axes.
FN Spatial relative_motion(int body, vec3 point, int observer, vec4 axes) {
    return rotated(conjugate(axes), add_scaled(velocity_at(body, point), -1.0f, velocity_at(observer, point)));
}

FN vec4 read_relative(int kind, Frame frame, Frame reference) {
    Pose pose = frame_pose(frame), base = frame_pose(reference);
    Pose relative = relative_pose(base, pose);
    if (kind == SENSE_POSITION) return three_numbers(relative.pos);
    if (kind == SENSE_ORIENTATION) return scalar_first(relative.quat);
    if (kind <= SENSE_Z_AXIS) return three_numbers(rotate(relative.quat, unit_axis(kind - SENSE_X_AXIS)));
    Spatial velocity = relative_motion(frame.body, pose.pos, reference.body, base.quat);
    return three_numbers(kind == SENSE_ANGULAR_VELOCITY ? velocity.angular : velocity.linear);
}

// A velocity, acceleration, wrench or field at a point of a body, in world axes. As in MuJoCo, a static body has no
// acceleration.
FN vec3 frame_quantity(int kind, int body, vec3 point, int contacts) {
    if (kind == SENSE_MAGNETOMETER) return FIELD_VEC3(magnetic, 0);
    Spatial quantity = zero_spatial();
    if (kind == SENSE_GYRO || kind == SENSE_VELOCIMETER) {
        quantity = velocity_at(body, point);
    } else if (kind == SENSE_FORCE || kind == SENSE_TORQUE) {
        quantity = joint_wrench(body, point, contacts);
    } else if (MODEL.bodies.at[body].tree != NONE) {
        quantity = acceleration_at(body, point);
    }
    return kind == SENSE_GYRO || kind == SENSE_TORQUE || kind == SENSE_ANGULAR_ACCELERATION ? quantity.angular
                                                                                            : quantity.linear;
}

// A point's pixel in the camera whose frame is FRAME(frame), from the top left corner. A camera looks along its -z.
FN vec4 read_projection(vec3 point, int frame) {
    const float nearest_depth = 1e-15f;
    int c = MODEL.frame_sources.at[frame].id;
    Tracker camera = MODEL.cameras.at[c];
    vec4 half_fovy = rotation_about(unit_axis(0), FIELD(cam_fovy, c) * (PI / 180.0f));
    float fy = 0.5f * camera.resolution.y * half_fovy.w / half_fovy.x, fx = fy;
    if (camera.sensor_size.x != 0.0f && camera.sensor_size.y != 0.0f) {
        fx = FIELD(cam_intrinsic, 4 * c) / camera.sensor_size.x * camera.resolution.x;
        fy = FIELD(cam_intrinsic, 4 * c + 1) / camera.sensor_size.y * camera.resolution.y;
    }
    Pose pose = frame_pose(FRAME(frame));
    vec3 local = unrotate(pose.quat, point - pose.pos);
    float z = sign_of(local.z) * max(abs(local.z), nearest_depth);
    return vec4(0.5f * camera.resolution.x - fx * local.x / z, 0.5f * camera.resolution.y + fy * local.y / z, 0.0f,
                0.0f);
}

// The narrow phase has measured the sensor's pairs. If none is within the cutoff, the distance is the cutoff, and the
// vectors are zero.
FN void read_distance_sensor(DistanceSensor sensor) {
    vec4 nearest = vec4(vec3(0.0f), sensor.cutoff);
    vec3 normal = vec3(0.0f);
    FOR_RANGE(i, sensor.first_pair, sensor.first_pair + sensor.pair_count) {
        if (!(SEPARATION(i, 0).w < nearest.w)) continue;
        nearest = SEPARATION(i, 0);
        normal = (MODEL.sensed_pairs.at[i].is_swapped != 0 ? -1.0f : 1.0f) * vec3(SEPARATION(i, 1));
    }
    if (sensor.reading == READ_DISTANCE) {
        DATA(sensordata, sensor.address) = sensor.cutoff > 0.0f ? max(nearest.w, -sensor.cutoff) : nearest.w;
    } else if (sensor.reading == READ_NORMAL) {
        STORE_VEC3(sensordata, sensor.address, sign_of(nearest.w) * normal);
    } else {
        STORE_VEC3(sensordata, sensor.address, vec3(nearest) - 0.5f * nearest.w * normal);
        STORE_VEC3(sensordata, sensor.address + 3, vec3(nearest) + 0.5f * nearest.w * normal);
    }
}

// It relies on the grouping of the kinds in tables/sensors.h.
FN vec4 read_sensor(Sensor sensor, int contacts, float time) {
    int kind = sensor.kind, source = sensor.source;
    if (kind <= SENSE_LIMIT_FORCE) return one_number(read_coordinate(kind, source));
    if (kind <= SENSE_ACTUATOR_FORCE) return one_number(read_actuator(kind, source, contacts));
    if (kind <= SENSE_BALL_ANGULAR_VELOCITY) return read_ball(kind, JOINT(source));
    if (kind == SENSE_CLOCK) return one_number(time);
    if (kind == SENSE_TOUCH) return one_number(touch_force(source, contacts));
    if (kind == SENSE_ZERO) return one_number(0.0f);
    if (kind >= SENSE_POTENTIAL_ENERGY)
        return one_number(kind == SENSE_KINETIC_ENERGY ? kinetic_energy() : potential_energy());

    Frame frame = FRAME(source);
    if (kind <= SENSE_ANGULAR_VELOCITY) return read_relative(kind, frame, FRAME(sensor.reference));
    if (kind == SENSE_RANGEFINDER) return one_number(range_from(frame));
    Pose pose = frame_pose(frame);
    if (kind == SENSE_INSIDE_SITE) return one_number(float(is_inside_site(pose.pos, sensor.reference)));
    if (kind == SENSE_PROJECTION) return read_projection(pose.pos, sensor.reference);
    vec3 quantity = frame_quantity(kind, frame.body, pose.pos, contacts);
    return three_numbers(kind <= SENSE_ANGULAR_ACCELERATION ? quantity : unrotate(pose.quat, quantity));
}

FN void sense(int contacts, float time) {
    FOR_EACH(s, 0, whole_warps(MODEL.sensor_count)) {
        Sensor sensor = MODEL.sensors.at[min(s, MODEL.sensor_count - 1)];
        vec3 of_subtree = read_subtrees(sensor, s < MODEL.sensor_count && reads_subtree(sensor.kind));
        if (s >= MODEL.sensor_count) continue;
        ASSERT(sensor.size <= 4 && sensor.address + sensor.size <= MODEL.nsensordata);
        vec4 reading = reads_subtree(sensor.kind) ? three_numbers(of_subtree) : read_sensor(sensor, contacts, time);
        FOR_RANGE(i, 0, sensor.size) {
            DATA(sensordata, sensor.address + i) = clamp(number_of(reading, i), sensor.low, sensor.high);
        }
    }
    FOR_EACH(s, 0, MODEL.contact_sensor_count) read_contact_sensor(MODEL.contact_sensors.at[s], contacts);
    FOR_EACH(s, 0, MODEL.distance_sensor_count) read_distance_sensor(MODEL.distance_sensors.at[s]);
    end_phase();
}

#endif
