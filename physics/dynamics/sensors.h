// Sensor readings, at the state from which the step began.

// Proper acceleration: the spatial acceleration at the point, plus w x v.
FN vec3 acceleration_at(int b, vec3 point) {
    Body body = MODEL.bodies.at[b];
    Spatial acceleration = load_spatial(args.arena.bias_accelerations, b);
    for (int i = 0; i < body.link_count; ++i) {
        int k = MODEL.links.at[body.first_link + i].dof;
        acceleration = add_scaled(acceleration, ACCELERATION(k), dof_motion(k));
    }
    Spatial velocity = velocity_at(b, point);
    return shifted(acceleration, point - tree_origin(body.tree)).linear + cross(velocity.angular, velocity.linear);
}

FN vec3 site_reading(Sensor sensor) {
    Pose site = compose(body_pose(sensor.source), make_pose(sensor.pos, sensor.quat));
    if (sensor.kind == SENSE_ACCELEROMETER) return unrotate(site.quat, acceleration_at(sensor.source, site.pos));
    Spatial velocity = velocity_at(sensor.source, site.pos);
    return unrotate(site.quat, sensor.kind == SENSE_GYRO ? velocity.angular : velocity.linear);
}

FN void report(Sensor sensor, int component, float value) {
    args.worlds.sensordata.at[team() * MODEL.nsensordata + sensor.address + component] =
        clamp(value, -sensor.cutoff, sensor.cutoff);
}

FN void read_sensors() {
    FOR_EACH(i, 0, MODEL.sensor_count) {
        Sensor sensor = MODEL.sensors.at[i];
        if (sensor.kind == SENSE_JOINT_POSITION) {
            report(sensor, 0, QPOS(sensor.source));
        } else if (sensor.kind == SENSE_JOINT_VELOCITY) {
            report(sensor, 0, QVEL(sensor.source));
        } else {
            vec3 reading = site_reading(sensor);
            UNROLL for (int axis = 0; axis < 3; ++axis) report(sensor, axis, reading[axis]);
        }
    }
    team_sync();
}
