#include "physics/parameters.h"

#include <algorithm>
#include <cmath>

#include "foundation/error.h"
#include "physics/bounds.h"

namespace trine::physics {
namespace {

using namespace kernel;

constexpr std::size_t law_parameters = 10;  // in a row of MuJoCo's gainprm and biasprm

/// One world's values of one parameter.
struct Values {
    std::span<const float> all;

    [[nodiscard]] vec3 vector(std::size_t row, std::size_t width = 3) const {
        return {all[width * row], all[width * row + 1], all[width * row + 2]};
    }
};

void check(const std::string& name, const std::vector<float>& values, const Model& model, int worlds) {
    const auto shapes = parameter_shapes(model);
    if (!shapes.contains(name)) throw input_error("there is no parameter '{}'", name);
    std::size_t each = 1;
    for (const std::size_t extent : shapes.at(name)) each *= extent;
    if (values.size() != each * worlds) {
        throw input_error("{} needs {} values for each of {} worlds, and has {} in all", name, each, worlds,
                          values.size());
    }

    const bool any_sign = name == "gravity" || name.starts_with("actuator_");
    const auto bad = std::ranges::find_if(values, [&](float x) { return !std::isfinite(x) || (x < 0 && !any_sign); });
    if (bad == values.end()) return;
    throw input_error("{} must be finite{}, and is {} in world {}", name, any_sign ? "" : " and not negative", *bad,
                      std::size_t(bad - values.begin()) / each);
}

bool has_size(int kind) { return kind >= SHAPE_SPHERE && kind <= SHAPE_BOX; }

void resize_shapes(const Model& model, Values sizes, std::span<Shape> shapes, std::span<Bound> bounds) {
    for (std::size_t s = 0; s < shapes.size(); ++s) {
        const Shape old = shapes[s];
        if (!has_size(old.kind)) continue;
        shapes[s] = primitive(old.kind, sizes.vector(old.geom));
        shapes[s].geom = old.geom;
        const vec3 extent = shapes[s].size + vec3(shapes[s].radius);
        if (std::min({extent.x, extent.y, extent.z}) <= 0)
            throw input_error("geom_size must be positive for geom '{}'", model.geom_names[old.geom]);
        fit_bound(shapes[s], bounds[s].radius - old.scale, bounds[s]);
    }
    for (const ShapeGroup& group : model.groups) {
        if (group.bound != group.first)
            bounds[group.bound] = bound_around(bounds.subspan(group.first, group.end - group.first));
    }
}

/// A world's copy of a table. The first call makes one for each world.
template <class T>
std::span<T> own_copy(std::vector<T>& copies, const std::vector<T>& table, int world, int worlds) {
    while (copies.size() < table.size() * worlds) copies.insert(copies.end(), table.begin(), table.end());
    return std::span(copies).subspan(table.size() * world, table.size());
}

void apply(const std::string& name, Values values, const Model& model, int world, int worlds, VariedTables& tables) {
    const auto set = [&](auto& copies, const auto& table, const auto& change) {
        const auto own = own_copy(copies, table, world, worlds);
        for (std::size_t i = 0; i < own.size(); ++i) change(own[i], i);
    };
    const auto& terms = model.actuator_terms;
    if (name == "gravity") {
        set(tables.gravity, model.gravity, [&](vec3& gravity, auto i) { gravity = values.vector(i); });
    } else if (name == "body_mass") {
        set(tables.inertials, model.inertials, [&](Inertial& body, auto b) { body.mass = values.all[b]; });
    } else if (name == "body_inertia") {
        set(tables.inertials, model.inertials, [&](Inertial& body, auto b) { body.moments = values.vector(b); });
    } else if (name == "dof_damping") {
        set(tables.dampings, model.dampings, [&](float& damping, auto k) { damping = values.all[k]; });
    } else if (name == "actuator_gainprm") {
        set(tables.actuators, model.actuators,
            [&](Actuator& own, auto a) { own.gain = terms[a].gain * values.vector(a, law_parameters); });
    } else if (name == "actuator_biasprm") {
        set(tables.actuators, model.actuators,
            [&](Actuator& own, auto a) { own.bias = terms[a].bias * values.vector(a, law_parameters); });
    } else if (name == "geom_friction") {
        set(tables.surfaces, model.surfaces,
            [&](Surface& own, auto s) { own.friction = values.vector(model.shapes[s].geom); });
    } else if (name == "geom_size") {
        resize_shapes(model, values, own_copy(tables.shapes, model.shapes, world, worlds),
                      own_copy(tables.bounds, model.bounds, world, worlds));
        set(tables.targets, model.targets, [&](Target& own, auto) {
            if (own.geom != NONE && has_size(own.kind)) own.size = values.vector(own.geom);
        });
    }
}

}  // namespace

std::map<std::string, std::vector<std::size_t>> parameter_shapes(const Model& model) {
    const std::size_t bodies = model.bodies.size(), geoms = model.geom_names.size(), actuators = model.actuators.size();
    return {{"gravity", {3}},
            {"body_mass", {bodies}},
            {"body_inertia", {bodies, 3}},
            {"dof_damping", {model.dofs.size()}},
            {"actuator_gainprm", {actuators, law_parameters}},
            {"actuator_biasprm", {actuators, law_parameters}},
            {"geom_friction", {geoms, 3}},
            {"geom_size", {geoms, 3}}};
}

void check_parameters(const Model& model, const Parameters& parameters, int worlds) {
    for (const auto& [name, values] : parameters) check(name, values, model, worlds);
}

VariedTables vary_tables(const Model& model, const Parameters& parameters, int worlds) {
    check_parameters(model, parameters, worlds);
    VariedTables tables{model.gravity, model.inertials, model.dampings, model.actuators,
                        model.shapes,  model.surfaces,  model.bounds,   model.targets};
    for (const auto& [name, values] : parameters) {
        if (std::ranges::count(model.disabled_parameters, name) > 0) continue;
        const std::size_t each = values.size() / worlds;
        for (int world = 0; world < worlds; ++world)
            apply(name, {std::span(values).subspan(each * world, each)}, model, world, worlds, tables);
    }
    return tables;
}

}  // namespace trine::physics
