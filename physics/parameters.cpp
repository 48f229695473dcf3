#include "physics/parameters.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "foundation/assert.h"
#include "foundation/error.h"
#include "physics/bounds.h"

namespace trine::physics {
namespace {

using namespace kernel;

/// One world's values of one model field, [row, column].
struct FieldValues {
    std::span<const float> values;
    std::size_t columns;

    [[nodiscard]] float scalar(std::size_t row) const { return values[columns * row]; }
    /// The row's first three columns.
    [[nodiscard]] vec3 vector(std::size_t row) const {
        TRINE_ASSERT(columns >= 3 && columns * (row + 1) <= values.size());
        return {values[columns * row], values[columns * row + 1], values[columns * row + 2]};
    }
};

/// One world's view of the varied tables.
struct WorldTables {
    const Model& model;
    VariedTables& varied;
    int world, worlds;

    /// This world's copy of one of the model's tables. The first call makes a copy for every world.
    template <class T>
    std::span<T> copy_of(std::vector<T> Model::*table, std::vector<T> VariedTables::*copies) const {
        const std::vector<T>& nominal = model.*table;
        std::vector<T>& all = varied.*copies;
        while (all.size() < nominal.size() * worlds) all.insert(all.end(), nominal.begin(), nominal.end());
        return std::span(all).subspan(nominal.size() * world, nominal.size());
    }
};

// A setter for each row of TRINE_MODEL_FIELDS.

void set_gravity(FieldValues gravity, const WorldTables& tables) {
    tables.copy_of(&Model::gravity, &VariedTables::gravity)[0] = gravity.vector(0);
}

void set_body_mass(FieldValues mass, const WorldTables& tables) {
    const auto bodies = tables.copy_of(&Model::inertials, &VariedTables::inertials);
    for (std::size_t b = 0; b < bodies.size(); ++b) bodies[b].mass = mass.scalar(b);
}

void set_body_inertia(FieldValues inertia, const WorldTables& tables) {
    const auto bodies = tables.copy_of(&Model::inertials, &VariedTables::inertials);
    for (std::size_t b = 0; b < bodies.size(); ++b) bodies[b].moments = inertia.vector(b);
}

void set_dof_damping(FieldValues damping, const WorldTables& tables) {
    std::ranges::copy(damping.values, tables.copy_of(&Model::dampings, &VariedTables::dampings).begin());
}

void set_actuator_gainprm(FieldValues gain, const WorldTables& tables) {
    const auto actuators = tables.copy_of(&Model::actuators, &VariedTables::actuators);
    for (std::size_t a = 0; a < actuators.size(); ++a)
        actuators[a].gain = tables.model.actuator_terms[a].gain * gain.vector(a);
}

void set_actuator_biasprm(FieldValues bias, const WorldTables& tables) {
    const auto actuators = tables.copy_of(&Model::actuators, &VariedTables::actuators);
    for (std::size_t a = 0; a < actuators.size(); ++a)
        actuators[a].bias = tables.model.actuator_terms[a].bias * bias.vector(a);
}

void set_geom_friction(FieldValues friction, const WorldTables& tables) {
    const auto surfaces = tables.copy_of(&Model::surfaces, &VariedTables::surfaces);
    for (std::size_t s = 0; s < surfaces.size(); ++s)
        surfaces[s].friction = friction.vector(tables.model.shapes[s].geom);
}

bool is_sized_primitive(int kind) { return kind >= SHAPE_SPHERE && kind <= SHAPE_BOX; }

/// Resizes the collision shapes, their bounding volumes, and the geoms that rays hit.
void set_geom_size(FieldValues size, const WorldTables& tables) {
    const auto shapes = tables.copy_of(&Model::shapes, &VariedTables::shapes);
    const auto bounds = tables.copy_of(&Model::bounds, &VariedTables::bounds);
    for (std::size_t s = 0; s < shapes.size(); ++s) {
        const Shape old = shapes[s];
        if (!is_sized_primitive(old.kind)) continue;
        shapes[s] = primitive(old.kind, size.vector(old.geom));
        shapes[s].geom = old.geom;
        const vec3 extent = shapes[s].size + vec3(shapes[s].radius);
        if (std::min({extent.x, extent.y, extent.z}) <= 0)
            throw input_error("geom_size must be positive for geom '{}'", tables.model.geom_names[old.geom]);
        fit_bound(shapes[s], bounds[s].radius - old.scale, bounds[s]);
    }
    for (const ShapeGroup& group : tables.model.groups) {
        if (group.bound != group.first)
            bounds[group.bound] = bound_around(bounds.subspan(group.first, group.end - group.first));
    }
    for (Target& target : tables.copy_of(&Model::targets, &VariedTables::targets)) {
        if (target.geom != NONE && is_sized_primitive(target.kind)) target.size = size.vector(target.geom);
    }
}

enum class Sign { any, nonnegative };

/// The columns of the table that FieldInfo lacks.
struct ModelFieldRules {
    Sign sign;
    std::string_view scaled_with;
    void (*set)(FieldValues, const WorldTables&);
};

const ModelFieldRules& rules_of(const FieldInfo& field) {
#define RULES(name, type, rows, columns, unit, sign, scaled_with, description) \
    ModelFieldRules{Sign::sign, scaled_with, set_##name},
    static constexpr std::array rules{TRINE_MODEL_FIELDS(RULES)};
#undef RULES
    return rules.at(&model_field_named(field.name) - model_fields.data());
}

void check_values(const FieldInfo& field, const std::vector<float>& values, const Model& model, int worlds) {
    const std::size_t per_world = element_count(field, model);
    if (values.size() != per_world * worlds) {
        throw input_error("{} needs {} values for each of {} worlds, and has {} in all", field.name, per_world, worlds,
                          values.size());
    }
    const bool any_sign = rules_of(field).sign == Sign::any;
    const auto bad = std::ranges::find_if(values, [&](float x) { return !std::isfinite(x) || (x < 0 && !any_sign); });
    if (bad == values.end()) return;
    throw input_error("{} must be finite{}, and is {} in world {}", field.name, any_sign ? "" : " and not negative",
                      *bad, std::size_t(bad - values.begin()) / per_world);
}

}  // namespace

const FieldInfo& model_field_named(std::string_view name) {
    const auto* const found = std::ranges::find(model_fields, name, &FieldInfo::name);
    if (found != model_fields.end()) return *found;
    throw input_error("there is no parameter '{}'; those are {}", name,
                      fmt::join(model_fields | std::views::transform(&FieldInfo::name), ", "));
}

std::string array_name(const FieldInfo& field) { return (field.rows == "1" ? "opt." : "") + std::string(field.name); }

const FieldInfo* scaled_with(const FieldInfo& field) {
    const std::string_view name = rules_of(field).scaled_with;
    return name.empty() ? nullptr : &model_field_named(name);
}

void check_parameters(const Model& model, const Parameters& parameters, int worlds) {
    for (const auto& [name, values] : parameters) check_values(model_field_named(name), values, model, worlds);
}

VariedTables vary_tables(const Model& model, const Parameters& parameters, int worlds) {
    check_parameters(model, parameters, worlds);
    VariedTables tables{model.gravity, model.inertials, model.dampings, model.actuators,
                        model.shapes,  model.surfaces,  model.bounds,   model.targets};
    for (const auto& [name, values] : parameters) {
        if (std::ranges::count(model.disabled_parameters, name) > 0) continue;
        const FieldInfo& field = model_field_named(name);
        const auto set = rules_of(field).set;
        const std::size_t per_world = values.size() / worlds;
        for (int world = 0; world < worlds; ++world) {
            set({std::span(values).subspan(per_world * world, per_world), std::size_t(field.columns)},
                {model, tables, world, worlds});
        }
    }
    return tables;
}

}  // namespace trine::physics
