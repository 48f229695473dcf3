// Sensor readings. A reading has up to four numbers.
#ifndef TRINE_PHYSICS_SENSORS_SENSORS_H
#define TRINE_PHYSICS_SENSORS_SENSORS_H

FN vec4 one_number(float x) { return vec4(x, 0.0f, 0.0f, 0.0f); }
FN vec4 three_numbers(vec3 v) { return vec4(v, 0.0f); }
FN vec4 scalar_first(vec4 q) { return vec4(q.w, q.x, q.y, q.z); }
FN float number_of(vec4 v, int i) { return i < 3 ? vec3(v)[i] : v.w; }

FN float read_coordinate(int kind, int i) {
    if (kind == SENSE_LENGTH) return length_of(i);
    if (kind == SENSE_SPEED) return speed_of(i);
    if (kind == SENSE_ACTUATION) return ACTUATION(i);
    if (kind == SENSE_DRIVE_FORCES) {
        Coordinate coordinate = MODEL.coordinates.at[i];
        float sum = 0.0f;
        FOR_RANGE(d, 0, coordinate.drive_count) sum += ACTUATOR_FORCE(MODEL.drives.at[coordinate.first_drive + d]);
        return sum;
    }
    Stop stop = stop_of(i);
    if (kind == SENSE_LIMIT_DEPTH) return min(stop.violation, 0.0f);
    return stop.side * (kind == SENSE_LIMIT_SPEED ? speed_of(i) : STOP_FORCE(i));
}

FN float read_actuator(int kind, int a, int contacts) {
    if (kind == SENSE_ACTUATOR_FORCE) return ACTUATOR_FORCE(a);
    return transmission_state(ACTUATOR(a), contacts)[kind == SENSE_ACTUATOR_LENGTH ? 1 : 2];
}

FN vec4 read_ball(int kind, Joint joint) {
    if (kind == SENSE_BALL_SPIN) return three_numbers(load3(args.arena.qvel + joint.dof));
    return scalar_first(load_quaternion(args.arena.qpos + joint.qpos));
}

FN vec3 read_subtree(int kind, int root) {
    Bulk bulk = bulk_of_subtree(root);
    if (kind == SENSE_CENTRE) return bulk.centre;
    return kind == SENSE_CENTRE_VELOCITY ? bulk.velocity : bulk.angular_momentum;
}

// A body's motion at a point, as another body sees it in the given axes.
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
    return three_numbers(kind == SENSE_SPIN ? velocity.angular : velocity.linear);
}

// In world axes. As in MuJoCo, a body that no joint moves feels no acceleration.
FN vec3 felt_at(int kind, int body, vec3 point, int contacts) {
    if (kind == SENSE_MAGNETOMETER) return MODEL.magnetic_field;
    Spatial felt = no_motion();
    if (kind == SENSE_GYRO || kind == SENSE_VELOCIMETER) {
        felt = velocity_at(body, point);
    } else if (kind == SENSE_FORCE || kind == SENSE_TORQUE) {
        felt = joint_wrench(body, point, contacts);
    } else if (MODEL.bodies.at[body].tree != NONE) {
        felt = acceleration_at(body, point);
    }
    return kind == SENSE_GYRO || kind == SENSE_TORQUE || kind == SENSE_ANGULAR_ACCELERATION ? felt.angular
                                                                                            : felt.linear;
}

FN vec4 read_sensor(Sensor sensor, int contacts, float time) {
    int kind = sensor.kind, source = sensor.source;
    if (kind <= SENSE_LIMIT_FORCE) return one_number(read_coordinate(kind, source));
    if (kind <= SENSE_ACTUATOR_FORCE) return one_number(read_actuator(kind, source, contacts));
    if (kind <= SENSE_BALL_SPIN) return read_ball(kind, MODEL.joints.at[source]);
    if (kind == SENSE_CLOCK) return one_number(time);
    if (kind <= SENSE_ANGULAR_MOMENTUM) return three_numbers(read_subtree(kind, source));
    if (kind == SENSE_TOUCH) return one_number(touch_in(TARGET(source), contacts));

    Frame frame = MODEL.frames.at[source];
    if (kind <= SENSE_SPIN) return read_relative(kind, frame, MODEL.frames.at[sensor.reference]);
    if (kind == SENSE_RANGE) return one_number(range_from(frame));
    Pose pose = frame_pose(frame);
    vec3 felt = felt_at(kind, frame.body, pose.pos, contacts);
    return three_numbers(kind <= SENSE_ANGULAR_ACCELERATION ? felt : unrotate(pose.quat, felt));
}

FN void sense(int contacts, float time) {
    FOR_EACH(s, 0, MODEL.sensor_count) {
        Sensor sensor = MODEL.sensors.at[s];
        vec4 reading = read_sensor(sensor, contacts, time);
        FOR_RANGE(i, 0, sensor.size) {
            DATA(sensordata, sensor.address + i) = clamp(number_of(reading, i), sensor.low, sensor.high);
        }
    }
    end_stage();
}

#endif
