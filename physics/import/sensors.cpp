// Sensors: what each one reads, and the names and units of its numbers.
#include <algorithm>

#include "physics/import/parts.h"

namespace trine::physics {
namespace {

using namespace kernel;

struct SensorType {
    int kind;
    const char* unit;                    // on a slide or a tendon, if it depends on that
    const char* angular_unit = nullptr;  // on any other joint
};

const std::map<int, SensorType>& sensor_types() {
    static const std::map<int, SensorType> types{{mjSENS_JOINTPOS, {SENSE_LENGTH, "m", "rad"}},
                                                 {mjSENS_JOINTVEL, {SENSE_LENGTH_RATE, "m/s", "rad/s"}},
                                                 {mjSENS_JOINTACTFRC, {SENSE_JOINT_ACTUATOR_FORCE, "N", "N m"}},
                                                 {mjSENS_JOINTLIMITPOS, {SENSE_LIMIT_POSITION, "m", "rad"}},
                                                 {mjSENS_JOINTLIMITVEL, {SENSE_LIMIT_VELOCITY, "m/s", "rad/s"}},
                                                 {mjSENS_JOINTLIMITFRC, {SENSE_LIMIT_FORCE, "N", "N m"}},
                                                 {mjSENS_BALLQUAT, {SENSE_BALL_QUATERNION, "1"}},
                                                 {mjSENS_BALLANGVEL, {SENSE_BALL_ANGULAR_VELOCITY, "rad/s"}},
                                                 {mjSENS_TENDONPOS, {SENSE_LENGTH, "m"}},
                                                 {mjSENS_TENDONVEL, {SENSE_LENGTH_RATE, "m/s"}},
                                                 {mjSENS_TENDONACTFRC, {SENSE_TENDON_ACTUATOR_FORCE, "N"}},
                                                 {mjSENS_TENDONLIMITPOS, {SENSE_LIMIT_POSITION, "m"}},
                                                 {mjSENS_TENDONLIMITVEL, {SENSE_LIMIT_VELOCITY, "m/s"}},
                                                 {mjSENS_TENDONLIMITFRC, {SENSE_LIMIT_FORCE, "N"}},
                                                 {mjSENS_ACTUATORPOS, {SENSE_ACTUATOR_LENGTH, "m", "rad"}},
                                                 {mjSENS_ACTUATORVEL, {SENSE_ACTUATOR_VELOCITY, "m/s", "rad/s"}},
                                                 {mjSENS_ACTUATORFRC, {SENSE_ACTUATOR_FORCE, "N", "N m"}},
                                                 {mjSENS_CLOCK, {SENSE_CLOCK, "s"}},
                                                 {mjSENS_SUBTREECOM, {SENSE_SUBTREE_COM, "m"}},
                                                 {mjSENS_SUBTREELINVEL, {SENSE_SUBTREE_VELOCITY, "m/s"}},
                                                 {mjSENS_SUBTREEANGMOM, {SENSE_ANGULAR_MOMENTUM, "N m s"}},
                                                 {mjSENS_TOUCH, {SENSE_TOUCH, "N"}},
                                                 {mjSENS_FRAMEPOS, {SENSE_POSITION, "m"}},
                                                 {mjSENS_FRAMEQUAT, {SENSE_ORIENTATION, "1"}},
                                                 {mjSENS_FRAMEXAXIS, {SENSE_X_AXIS, "1"}},
                                                 {mjSENS_FRAMEYAXIS, {SENSE_Y_AXIS, "1"}},
                                                 {mjSENS_FRAMEZAXIS, {SENSE_Z_AXIS, "1"}},
                                                 {mjSENS_FRAMELINVEL, {SENSE_VELOCITY, "m/s"}},
                                                 {mjSENS_FRAMEANGVEL, {SENSE_ANGULAR_VELOCITY, "rad/s"}},
                                                 {mjSENS_FRAMELINACC, {SENSE_ACCELERATION, "m/s^2"}},
                                                 {mjSENS_FRAMEANGACC, {SENSE_ANGULAR_ACCELERATION, "rad/s^2"}},
                                                 {mjSENS_GYRO, {SENSE_GYRO, "rad/s"}},
                                                 {mjSENS_VELOCIMETER, {SENSE_VELOCIMETER, "m/s"}},
                                                 {mjSENS_ACCELEROMETER, {SENSE_ACCELEROMETER, "m/s^2"}},
                                                 {mjSENS_MAGNETOMETER, {SENSE_MAGNETOMETER, "G"}},
                                                 {mjSENS_FORCE, {SENSE_FORCE, "N"}},
                                                 {mjSENS_TORQUE, {SENSE_TORQUE, "N m"}},
                                                 {mjSENS_RANGEFINDER, {SENSE_RANGEFINDER, "m"}},
                                                 {mjSENS_INSIDESITE, {SENSE_INSIDE_SITE, "1"}},
                                                 {mjSENS_CAMPROJECTION, {SENSE_PROJECTION, "pixel"}},
                                                 {mjSENS_E_POTENTIAL, {SENSE_POTENTIAL_ENERGY, "J"}},
                                                 {mjSENS_E_KINETIC, {SENSE_KINETIC_ENERGY, "J"}}};
    return types;
}

/// A ball joint's coordinate is its angle, which exists only if the joint is limited.
int coordinate_of_joint(const Model& model, int j) {
    if (dof_count(model.joints.at(j).kind) == 1) return model.joints[j].dof;
    const auto angle = std::ranges::find_if(model.derived_coordinates, [j](const DerivedCoordinate& l) {
        return l.kind == DERIVED_BALL_ANGLE && l.a == j;
    });
    if (angle == model.derived_coordinates.end()) throw input_error("a limit sensor needs its joint to be limited");
    return size_of(model.dofs) + int(angle - model.derived_coordinates.begin());
}

int sensor_source(const ModelArrays& m, int s, int kind, Model& model) {
    const int type = m["sensor_objtype"].integer(s), id = m["sensor_objid"].integer(s);
    if (kind <= SENSE_LIMIT_FORCE)
        return type == mjOBJ_TENDON ? size_of(model.dofs) + id : coordinate_of_joint(model, id);
    return kind < SENSE_TOUCH || kind > SENSE_PROJECTION ? id : add_frame(m, type, id, model);
}

bool is_on_rotational_joint(const ModelArrays& m, int s, const Model& model) {
    int id = m["sensor_objid"].integer(s);
    if (m["sensor_objtype"].integer(s) == mjOBJ_ACTUATOR) {
        if (m["actuator_trntype"].integer(id) > mjTRN_JOINTINPARENT) return false;
        id = m["actuator_trnid"].integer(id);
    }
    return model.joints.at(id).kind != JOINT_SLIDE;
}

void label(const ModelArrays& m, int s, const SensorType& type, Model& model) {
    const char* unit =
        type.angular_unit != nullptr && is_on_rotational_joint(m, s, model) ? type.angular_unit : type.unit;
    add_labels(m.label("sensor", s), m["sensor_dim"].integer(s), unit, model.sensordata);
}

void add_sensor(const ModelArrays& m, int s, int kind, Model& model) {
    const int reference = m["sensor_refid"].integer(s);
    const int reference_type = reference >= 0 ? m["sensor_reftype"].integer(s) : mjOBJ_XBODY;
    const bool cuts = m["sensor_cutoff"](s) > 0 && m["sensor_datatype"].integer(s) <= mjDATATYPE_POSITIVE;
    const float cutoff = cuts ? m["sensor_cutoff"].real(s) : UNBOUNDED;
    model.sensors.push_back({.kind = kind,
                             .source = sensor_source(m, s, kind, model),
                             .reference = add_frame(m, reference_type, std::max(reference, 0), model),
                             .address = m["sensor_adr"].integer(s),
                             .size = m["sensor_dim"].integer(s),
                             .low = m["sensor_datatype"].integer(s) == mjDATATYPE_POSITIVE ? -UNBOUNDED : -cutoff,
                             .high = cutoff});
}

void add_zeros(const ModelArrays& m, int s, Model& model) {
    const int end = m["sensor_adr"].integer(s) + m["sensor_dim"].integer(s);
    for (int at = m["sensor_adr"].integer(s); at < end; at += QUAD)
        model.sensors.push_back({.kind = SENSE_ZERO, .address = at, .size = std::min(QUAD, end - at)});
}

}  // namespace

void add_labels(const std::string& name, int size, const char* unit, Labels& labels) {
    if (size == 1) return labels.add(name, unit);
    for (const char axis : size == 2 ? "xy" : std::string_view("wxyz").substr(4 - size))
        labels.add(name + '.' + axis, unit);
}

bool is_supported_sensor(int type) {
    return sensor_types().contains(type) || is_distance_sensor(type) || type == mjSENS_CONTACT || type == mjSENS_USER;
}

void import_sensors(const ModelArrays& m, Model& model) {
    const bool reads = !is_disabled(m, mjDSBL_SENSOR);
    for (int s = 0; s < m.count("nsensor"); ++s) {
        const int type = m["sensor_type"].integer(s);
        const bool idle =
            !reads || type == mjSENS_USER || (type == mjSENS_ACTUATORVEL && is_disabled(m, mjDSBL_ACTUATION));
        if (idle) add_zeros(m, s, model);
        if (type == mjSENS_CONTACT) {
            const ContactSensor sensor = import_contact_sensor(m, s, model);
            if (!idle) model.contact_sensors.push_back(sensor);
        } else if (is_distance_sensor(type)) {
            const DistanceSensor sensor = import_distance_sensor(m, s, model);
            if (!idle) model.distance_sensors.push_back(sensor);
        } else if (type == mjSENS_USER) {
            for (int i = 0; i < m["sensor_dim"].integer(s); ++i)
                model.sensordata.add(fmt::format("{}.{}", m.label("sensor", s), i), "1");
        } else {
            label(m, s, sensor_types().at(type), model);
            if (!idle) add_sensor(m, s, sensor_types().at(type).kind, model);
        }
    }
    if (std::ranges::count(model.sensors, SENSE_RANGEFINDER, &Sensor::kind) > 0) add_ray_meshes(model);
}

}  // namespace trine::physics
