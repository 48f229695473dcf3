#include "physics/control/quantities.h"

#include <fmt/ranges.h>
#include <fnmatch.h>

namespace trine::physics {
namespace {

using namespace kernel;

static_assert(quantity_names.size() == std::size_t(Quantity::geom_distance) + 1);

const std::map<Quantity, int> frame_quantities{
    {Quantity::position, OF_POSITION},     {Quantity::orientation, OF_ORIENTATION}, {Quantity::x_axis, OF_X_AXIS},
    {Quantity::y_axis, OF_Y_AXIS},         {Quantity::z_axis, OF_Z_AXIS},           {Quantity::velocity, OF_VELOCITY},
    {Quantity::spin, OF_ANGULAR_VELOCITY}, {Quantity::distance, OF_DISTANCE}};

struct LabelledVector {
    int operation;
    Labels Model::*labels;
};

const std::map<Quantity, LabelledVector> labelled_vectors{{Quantity::qpos, {PUSH_QPOS, &Model::qpos}},
                                                          {Quantity::qvel, {PUSH_QVEL, &Model::qvel}},
                                                          {Quantity::ctrl, {PUSH_CTRL, &Model::ctrl}},
                                                          {Quantity::ctrl_rate, {PUSH_CTRL_RATE, &Model::ctrl}},
                                                          {Quantity::force, {PUSH_FORCE, &Model::actuator_lengths}},
                                                          {Quantity::power, {PUSH_POWER, &Model::actuator_lengths}},
                                                          {Quantity::sensor, {PUSH_SENSOR, &Model::sensordata}}};

const std::map<Quantity, AddedSensor::Kind> sensed_quantities{
    {Quantity::com, AddedSensor::Kind::com},
    {Quantity::com_velocity, AddedSensor::Kind::com_velocity},
    {Quantity::angular_momentum, AddedSensor::Kind::angular_momentum},
    {Quantity::contact_force, AddedSensor::Kind::contact_force},
    {Quantity::geom_distance, AddedSensor::Kind::geom_distance}};

bool matches(const std::string& pattern, const std::string& label) {
    return label == pattern || label.starts_with(pattern + '.') || fnmatch(pattern.c_str(), label.c_str(), 0) == 0;
}

bool is_same(const FrameSource& a, const FrameSource& b) { return a.kind == b.kind && a.id == b.id; }

bool is_same(const CostFrame& a, const CostFrame& b) {
    return is_same(a.frame, b.frame) && is_same(a.reference, b.reference) && a.quantity == b.quantity &&
           a.term == b.term;
}

bool is_same(const AddedSensor& a, const AddedSensor& b) {
    const FrameSource nothing{NONE, NONE};
    return a.kind == b.kind && is_same(a.object, b.object) &&
           is_same(a.other.value_or(nothing), b.other.value_or(nothing));
}

/// The item's index, at which it is appended if it is new.
template <class T>
int find_or_add(std::vector<T>& items, const T& item) {
    const auto index = std::ranges::find_if(items, [&](const T& own) { return is_same(own, item); }) - items.begin();
    if (index == std::ssize(items)) items.push_back(item);
    return int(index);
}

/// A geom, or a body that has one.
FrameSource find_geoms(const ModelArrays& model, const std::string& name) {
    const FrameSource found = find_frame(model, name);
    if (found.kind == FRAME_SITE) throw input_error("'{}' is a site, and this quantity is of a body or a geom", name);
    if (found.kind == FRAME_BODY && model["body_geomnum"].integer(found.id) == 0)
        throw input_error("the body '{}' has no geom", name);
    return found;
}

AddedSensor sensor_for(const Term& term, const ModelArrays& model) {
    const AddedSensor::Kind kind = sensed_quantities.at(term.quantity);
    const std::string name = frames_of(term).first;
    if (kind == AddedSensor::Kind::contact_force || kind == AddedSensor::Kind::geom_distance) {
        if (!term.relative_to.empty()) return {kind, find_geoms(model, name), find_geoms(model, term.relative_to)};
        if (kind == AddedSensor::Kind::geom_distance) throw InputError("geom_distance needs a second body or geom");
        return {kind, find_geoms(model, name)};
    }
    const FrameSource root = find_frame(model, name);
    const std::string_view quantity = quantity_names.at(std::size_t(term.quantity));
    if (root.kind != FRAME_BODY) throw input_error("{} is of a body, and '{}' is not one", quantity, name);
    if (!term.relative_to.empty()) throw input_error("{} is in the world's frame, and relative to nothing", quantity);
    return {kind, root};
}

}  // namespace

bool is_of_frame(const Term& term) { return term.formula.empty() && frame_quantities.contains(term.quantity); }
bool is_of_labels(const Term& term) { return term.formula.empty() && labelled_vectors.contains(term.quantity); }

std::pair<std::string, std::string> frames_of(const Term& term) {
    if (term.of.size() != 1) throw input_error("it must be of one body, site or geom, and has {}", term.of.size());
    return {term.of[0], term.relative_to.empty() ? "world" : term.relative_to};
}

std::vector<int> elements_of(const Term& term, const Model& model) {
    const std::vector<std::string>& labels = (model.*labelled_vectors.at(term.quantity).labels).names;
    std::vector<int> elements;
    for (const std::string& pattern : term.of.empty() ? std::vector<std::string>{"*"} : term.of) {
        bool matched = false;
        for (int i = 0; i < size_of(labels); ++i) {
            if (!matches(pattern, labels[i])) continue;
            matched = true;
            if (std::ranges::count(elements, i) == 0) elements.push_back(i);
        }
        if (!matched) throw input_error("nothing matches '{}' among [{}]", pattern, fmt::join(labels, ", "));
    }
    return elements;
}

Programs Measurements::read(const Term& term, const detail::CompiledModel& model, int goal_term) {
    if (is_of_frame(term)) return read_frame(term, model.arrays, goal_term);
    if (!is_of_labels(term)) return read_added_sensor(term, model);
    if (!term.relative_to.empty()) throw InputError("only a term of a body, site or geom can be relative to another");
    Programs programs;
    for (const int i : elements_of(term, model.tables))
        programs.push_back(pushing(labelled_vectors.at(term.quantity).operation, i));
    return programs;
}

Programs Measurements::read_frame(const Term& term, const ModelArrays& model, int goal_term) {
    const auto [frame, reference] = frames_of(term);
    const CostFrame wanted{.frame = find_frame(model, frame),
                           .reference = find_frame(model, reference),
                           .quantity = frame_quantities.at(term.quantity),
                           .term = term.quantity == Quantity::orientation ? goal_term : NONE};
    return pushing_range(PUSH_FRAME, 3 * find_or_add(frames, wanted), term.quantity == Quantity::distance ? 1 : 3);
}

Programs Measurements::read_added_sensor(const Term& term, const detail::CompiledModel& model) {
    const int index = find_or_add(sensors, sensor_for(term, model.arrays));
    int address = model.tables.sensordata.size();
    for (int s = 0; s < index; ++s) address += sensors[s].size();
    return pushing_range(PUSH_SENSOR, address, sensors[index].size());
}

}  // namespace trine::physics
