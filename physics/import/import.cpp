// The options, labels, sensors and keyframes of a model, and the order of the other parts.
#include <fmt/ranges.h>

#include <cmath>

#include "physics/import/parts.h"

namespace trine::physics {
namespace {

using namespace kernel;

void add_components(Labels& labels, const std::string& name, std::initializer_list<const char*> components,
                    const char* unit) {
    for (const char* component : components) labels.add(fmt::format("{}.{}", name, component), unit);
}

void label_joints(const ModelArrays& m, Model& model) {
    for (int j = 0; j < m.count("njnt"); ++j) {
        const std::string name = m.label("joint", j);
        const int kind = model.joints[j].kind;
        if (kind == JOINT_FREE) {
            add_components(model.qpos, name, {"x", "y", "z"}, "m");
            add_components(model.qvel, name, {"vx", "vy", "vz"}, "m/s");
        }
        if (kind <= JOINT_BALL) {
            add_components(model.qpos, name, {"qw", "qx", "qy", "qz"}, "1");
            add_components(model.qvel, name, {"wx", "wy", "wz"}, "rad/s");
        } else {
            model.qpos.add(name, kind == JOINT_SLIDE ? "m" : "rad");
            model.qvel.add(name, kind == JOINT_SLIDE ? "m/s" : "rad/s");
        }
    }
}

/// A control has a unit if it is a target position, a target speed, or the force itself.
const char* control_unit(const Actuator& actuator, int joint_kind) {
    const bool slides = joint_kind == JOINT_SLIDE;
    const float gain = actuator.gain.x;
    if (joint_kind <= JOINT_BALL || actuator.gear[0] != 1 || gain == 0) return "1";
    if (actuator.bias.y == -gain) return slides ? "m" : "rad";
    if (actuator.bias.y == 0 && actuator.bias.z == -gain) return slides ? "m/s" : "rad/s";
    if (gain == 1 && dot(actuator.bias, actuator.bias) == 0) return slides ? "N" : "N m";
    return "1";
}

void label_controls(const ModelArrays& m, Model& model) {
    for (int a = 0; a < m.count("nu"); ++a) model.ctrl.add(m.label("actuator", a), "1");
    for (const Joint& joint : model.joints) {
        for (const Actuator& actuator :
             std::span(model.actuators).subspan(joint.first_actuator, joint.actuator_count)) {
            model.ctrl.units[actuator.control] = control_unit(actuator, joint.kind);
        }
    }
}

void import_sensors(const ModelArrays& m, Model& model) {
    for (int s = 0; s < m.count("nsensor"); ++s) {
        const std::string name = m.label("sensor", s);
        const int object = m["sensor_objid"].integer(s);
        const float cutoff = m["sensor_cutoff"].real(s);
        Sensor sensor{.cutoff = cutoff > 0 ? cutoff : UNBOUNDED,
                      .kind = sensor_kind(m["sensor_type"].integer(s)).value_or(NONE),
                      .address = m["sensor_adr"].integer(s)};
        if (sensor.kind == SENSE_JOINT_POSITION) {
            sensor.source = model.joints.at(object).qpos;
            model.sensordata.add(name, model.qpos.units[sensor.source]);
        } else if (sensor.kind == SENSE_JOINT_VELOCITY) {
            sensor.source = model.joints.at(object).dof;
            model.sensordata.add(name, model.qvel.units[sensor.source]);
        } else {
            sensor.source = m["site_bodyid"].integer(object);
            sensor.pos = m["site_pos"].vector(object);
            sensor.quat = m["site_quat"].quaternion(object);
            const char* unit = sensor.kind == SENSE_VELOCIMETER ? "m/s" : "m/s^2";
            add_components(model.sensordata, name, {"x", "y", "z"}, sensor.kind == SENSE_GYRO ? "rad/s" : unit);
        }
        if (!is_disabled(m, mjDSBL_SENSOR)) model.sensors.push_back(sensor);
    }
}

void import_keyframes(const ModelArrays& m, Model& model) {
    const std::vector<double>& qpos0 = m["qpos0"].values;
    model.initial = {.qpos = {qpos0.begin(), qpos0.end()},
                     .qvel = std::vector<float>(m.count("nv")),
                     .ctrl = std::vector<float>(m.count("nu"))};
    for (int b = 0; b < m.count("nbody"); ++b) {
        if (model.bodies[b].mocap == NONE) continue;
        for (const char* part : {"body_pos", "body_quat"}) {
            std::ranges::copy(m[part].reals(b), std::back_inserter(model.initial.mocap));
        }
    }

    for (int k = 0; k < m.count("nkey"); ++k) {
        Keyframe key{m.label("key", k), m["key_qpos"].reals(k), m["key_qvel"].reals(k), m["key_ctrl"].reals(k)};
        for (int i = 0; i < m.count("nmocap"); ++i) {
            for (int c = 0; c < 3; ++c) key.mocap.push_back(m["key_mpos"].real(k, 3 * i + c));
            for (int c = 0; c < 4; ++c) key.mocap.push_back(m["key_mquat"].real(k, 4 * i + c));
        }
        model.keyframes.push_back(std::move(key));
    }
}

}  // namespace

std::optional<int> sensor_kind(int type) {
    switch (type) {
        case mjSENS_JOINTPOS: return SENSE_JOINT_POSITION;
        case mjSENS_JOINTVEL: return SENSE_JOINT_VELOCITY;
        case mjSENS_GYRO: return SENSE_GYRO;
        case mjSENS_VELOCIMETER: return SENSE_VELOCIMETER;
        case mjSENS_ACCELEROMETER: return SENSE_ACCELEROMETER;
        default: return std::nullopt;
    }
}

Model import_model(const ModelArrays& arrays) {
    refuse_unsupported(arrays);
    const bool implicit = arrays.count("opt.integrator") == mjINT_IMPLICITFAST;
    Model model{.name = arrays.model_name,
                .timestep = arrays["opt.timestep"](),
                .gravity = is_disabled(arrays, mjDSBL_GRAVITY) ? vec3(0.0f) : arrays["opt.gravity"].vector(),
                .integrator = implicit ? Integrator::implicit_fast : Integrator::euler};
    if (!std::isnormal(float(model.timestep)) || model.timestep < 0) {
        throw InputError("the timestep must be positive, and is {}", model.timestep);
    }

    import_articulation(arrays, model);
    import_colliders(arrays, model);
    label_joints(arrays, model);
    label_controls(arrays, model);
    import_sensors(arrays, model);
    import_keyframes(arrays, model);
    return model;
}

const Keyframe& Model::keyframe(std::string_view wanted) const {
    std::vector<std::string_view> names;
    for (const Keyframe& key : keyframes) {
        if (key.name == wanted) return key;
        names.push_back(key.name);
    }
    if (names.empty()) throw InputError("there is no keyframe '{}': the model has none", wanted);
    throw InputError("there is no keyframe '{}'; the model has {}", wanted, fmt::join(names, ", "));
}

}  // namespace trine::physics
