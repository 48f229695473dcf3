// The sensors that read the collision stage: contact sensors, and those of the distance between geoms.
#include <numeric>

#include "physics/import/parts.h"

namespace trine::physics {
namespace {

using namespace kernel;

struct ContactItem {
    int bit;
    const char* name;
    int size;
    const char* unit;
};

constexpr std::array<ContactItem, mjNCONDATA> contact_items{{{DATA_FOUND, "found", 1, "1"},
                                                             {DATA_FORCE, "force", 3, "N"},
                                                             {DATA_TORQUE, "torque", 3, "N m"},
                                                             {DATA_DISTANCE, "dist", 1, "m"},
                                                             {DATA_POSITION, "pos", 3, "m"},
                                                             {DATA_NORMAL, "normal", 3, "1"},
                                                             {DATA_TANGENT, "tangent", 3, "1"}}};
static_assert(DATA_FORCE == 1 << mjCONDATA_FORCE && DATA_TANGENT == 1 << mjCONDATA_TANGENT);

/// A site, like no object, lets any shape pass. A geom that has no shape lets none.
ContactFilter filter_of(int type, int id, const Model& model) {
    if (type == mjOBJ_BODY) return {id, id + 1, NONE};
    if (type == mjOBJ_XBODY) return {id, model.bodies.at(id).end, NONE};
    if (type != mjOBJ_GEOM) return {0, size_of(model.bodies), NONE};
    const int shape = model.geoms.at(id).shape;
    return {0, shape != NONE ? size_of(model.bodies) : 0, shape};
}

}  // namespace

bool is_distance_sensor(int type) {
    return type == mjSENS_GEOMDIST || type == mjSENS_GEOMNORMAL || type == mjSENS_GEOMFROMTO;
}

std::array<std::vector<int>, 2> sensed_geoms(const ModelArrays& m, int sensor) {
    if (!is_distance_sensor(m["sensor_type"].integer(sensor))) return {};
    const auto geoms_of = [&](const std::string& role) {
        const int id = m[role + "id"].integer(sensor);
        if (m[role + "type"].integer(sensor) == mjOBJ_GEOM) return std::vector{id};
        std::vector<int> geoms(m["body_geomnum"].integer(id));
        std::iota(geoms.begin(), geoms.end(), m["body_geomadr"].integer(id));
        return geoms;
    };
    return {geoms_of("sensor_obj"), geoms_of("sensor_ref")};
}

/// The labels are as in "feet.force.x"; or, with several slots, "feet.2.force.x".
ContactSensor import_contact_sensor(const ModelArrays& m, int s, Model& model) {
    const int type = m["sensor_objtype"].integer(s), id = m["sensor_objid"].integer(s);
    ContactSensor sensor{.first = filter_of(type, id, model),
                         .second = filter_of(m["sensor_reftype"].integer(s), m["sensor_refid"].integer(s), model),
                         .zone = type == mjOBJ_SITE ? add_frame(m, type, id, model) : NONE,
                         .data = m["sensor_intprm"].integer(s, 0) & (2 * DATA_TANGENT - 1),
                         .reduce = m["sensor_intprm"].integer(s, 1),
                         .address = m["sensor_adr"].integer(s)};
    for (const ContactItem& item : contact_items) sensor.slot_size += (sensor.data & item.bit) != 0 ? item.size : 0;
    sensor.slots = m["sensor_dim"].integer(s) / std::max(sensor.slot_size, 1);
    for (int slot = 0; slot < sensor.slots; ++slot) {
        const std::string name = m.label("sensor", s) + (sensor.slots > 1 ? fmt::format(".{}.", slot) : ".");
        for (const ContactItem& item : contact_items) {
            if ((sensor.data & item.bit) != 0) add_labels(name + item.name, item.size, item.unit, model.sensordata);
        }
    }
    return sensor;
}

DistanceSensor import_distance_sensor(const ModelArrays& m, int s, Model& model) {
    const int type = m["sensor_type"].integer(s);
    DistanceSensor sensor{.reading = type == mjSENS_GEOMDIST     ? READ_DISTANCE
                                     : type == mjSENS_GEOMNORMAL ? READ_NORMAL
                                                                 : READ_FROM_TO,
                          .address = m["sensor_adr"].integer(s),
                          .first_pair = size_of(model.sensed_pairs),
                          .cutoff = m["sensor_cutoff"].real(s)};
    const auto [firsts, seconds] = sensed_geoms(m, s);
    for (const int first : firsts) {
        for (const int second : seconds) {
            const Geom &a = model.geoms[first], &b = model.geoms[second];
            const bool swaps = a.kind > b.kind;
            if (std::max(a.kind, b.kind) == SHAPE_PLANE) continue;
            model.sensed_pairs.push_back(
                {swaps ? b.shape : a.shape, swaps ? a.shape : b.shape, int(swaps), sensor.cutoff});
        }
    }
    sensor.pair_count = size_of(model.sensed_pairs) - sensor.first_pair;

    const std::string name = m.label("sensor", s);
    if (sensor.reading == READ_FROM_TO) {
        for (const char* end : {".from", ".to"}) add_labels(name + end, 3, "m", model.sensordata);
    } else {
        add_labels(name, m["sensor_dim"].integer(s), sensor.reading == READ_NORMAL ? "1" : "m", model.sensordata);
    }
    return sensor;
}

}  // namespace trine::physics
