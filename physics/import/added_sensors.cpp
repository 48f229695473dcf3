#include "physics/import/added_sensors.h"

#include "physics/import/parts.h"

namespace trine::physics {
namespace {

/// Appends a row of zeros to each array of sensors, and then sets what the sensor needs.
void append_sensor(ModelArrays& m, const AddedSensor& sensor, int address) {
    constexpr std::array types{mjSENS_SUBTREECOM, mjSENS_SUBTREELINVEL, mjSENS_SUBTREEANGMOM, mjSENS_CONTACT,
                               mjSENS_GEOMDIST};
    constexpr double any_distance = 1000;  // m
    const int s = m.count("nsensor");
    m.arrays.at("nsensor").values = {double(s + 1)};
    m.arrays.at("sensor_intprm").columns = mjNSENS;
    for (auto& [name, array] : m.arrays) {
        if (!name.starts_with("sensor_")) continue;
        array.columns = std::max(array.columns, 1);
        array.values.resize(std::size_t(s + 1) * array.columns);
    }
    const auto set = [&](const std::string& name, double value, int column = 0) {
        Array& array = m.arrays.at("sensor_" + name);
        array.values.at(std::size_t(s) * array.columns + column) = value;
    };
    const auto set_object = [&](const std::string& role, const std::optional<kernel::FrameSource>& object) {
        set(role + "type", !object ? mjOBJ_UNKNOWN : object->kind == kernel::FRAME_GEOM ? mjOBJ_GEOM : mjOBJ_BODY);
        set(role + "id", object ? object->id : -1);
    };

    const bool is_contact = sensor.kind == AddedSensor::Kind::contact_force;  // whose force acts on the second object
    set("type", types.at(std::size_t(sensor.kind)));
    set("adr", address);
    set("dim", sensor.size());
    set_object(is_contact ? "ref" : "obj", sensor.object);
    set_object(is_contact ? "obj" : "ref", sensor.other);
    if (sensor.kind == AddedSensor::Kind::geom_distance) set("cutoff", any_distance);
    if (is_contact) {
        set("intprm", kernel::DATA_FORCE);
        set("intprm", kernel::REDUCE_NET_FORCE, 1);
    }
}

}  // namespace

ModelArrays with_sensors(ModelArrays model, std::span<const AddedSensor> sensors) {
    if (is_disabled(model, mjDSBL_SENSOR)) {
        std::ranges::fill(model.arrays.at("sensor_type").values, mjSENS_USER);  // which read zero
        model.arrays.at("opt.disableflags").values = {double(model.count("opt.disableflags") & ~mjDSBL_SENSOR)};
    }
    int address = 0;
    for (const double size : model["sensor_dim"].values) address += int(size);
    for (const AddedSensor& sensor : sensors) {
        append_sensor(model, sensor, address);
        address += sensor.size();
    }
    return model;
}

}  // namespace trine::physics
