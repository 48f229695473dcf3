#include "physics/parameters.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "foundation/error.h"

namespace trine::physics {
namespace {

using namespace kernel;

enum class Sign { any, nonnegative, positive };

/// The columns of the table that FieldInfo lacks.
struct ModelFieldRules {
    Sign sign;
    std::string_view scaled_with;
};

const ModelFieldRules& rules_of(ModelField field) {
#define RULES(name, type, rows, columns, unit, sign, scaled_with, description) ModelFieldRules{Sign::sign, scaled_with},
    static constexpr std::array rules{TRINE_MODEL_FIELDS(RULES)};
#undef RULES
    return rules.at(std::size_t(field));
}

/// Throws InputError, naming the rule and the world, unless `holds` is true of every value and its index in its world.
void require_of_each(ModelField field, std::span<const float> values, std::size_t per_world, std::string_view rule,
                     const std::function<bool(float, std::size_t)>& holds) {
    for (std::size_t i = 0; i < values.size(); ++i) {
        if (!holds(values[i], i % per_world)) {
            throw input_error("{} must be {}, and is {} in world {}", field_info(field).name, rule, values[i],
                              i / per_world);
        }
    }
}

void check_sizes(std::span<const float> sizes, const Model& model) {
    for (std::size_t first = 0; first < sizes.size(); first += 3) {
        const std::size_t g = first / 3 % model.geoms.size();
        const Geom& geom = model.geoms[g];
        if (geom.shape == NONE || geom.kind < SHAPE_SPHERE || geom.kind > SHAPE_BOX) continue;
        const Shape shape = primitive(geom.kind, {sizes[first], sizes[first + 1], sizes[first + 2]});
        if (std::min({shape.size.x, shape.size.y, shape.size.z}) + shape.radius <= 0)
            throw input_error("geom_size must be positive for geom '{}'", model.geom_names[g]);
    }
}

bool is_quaternion(const FieldInfo& field) { return field.name.ends_with("quat"); }

void check_quaternions(const FieldInfo& field, std::span<const float> values, std::size_t per_world) {
    constexpr float tolerance = 1e-3f;
    for (std::size_t first = 0; first < values.size(); first += 4) {
        const float norm = Eigen::Vector4f(&values[first]).norm();
        if (std::abs(norm - 1) > tolerance) {
            throw input_error("{} must hold unit quaternions, and one in world {} has the norm {}", field.name,
                              first / per_world, norm);
        }
    }
}

}  // namespace

std::string array_name(const FieldInfo& field) { return (field.rows == "1" ? "opt." : "") + std::string(field.name); }

const FieldInfo* scaled_with(ModelField field) {
    const std::string_view name = rules_of(field).scaled_with;
    return name.empty() ? nullptr : &field_info(model_field_named(name));
}

void check_values(ModelField field, std::span<const float> values, const Model& model, int worlds) {
    const FieldInfo& info = field_info(field);
    const std::vector<float>& own = model.values(field);
    if (values.size() != own.size() * worlds) {
        throw input_error("{} needs {} values for each of {} worlds, and has {} in all", info.name, own.size(), worlds,
                          values.size());
    }
    // A model may break a rule of sign, as MuJoCo lets it, and its own value stays valid.
    const Sign sign = rules_of(field).sign;
    constexpr std::array rules{"finite", "finite and not negative", "finite and positive"};
    require_of_each(field, values, own.size(), rules.at(std::size_t(sign)), [&](float x, std::size_t i) {
        return std::isfinite(x) && (sign == Sign::any || x > 0 || (x == 0 && sign == Sign::nonnegative) || x == own[i]);
    });
    if (info.type == ElementType::int32) {
        const int count = field == ModelField::geom_dataid  ? model.mesh_count
                          : field == ModelField::geom_matid ? model.material_count
                                                            : model.texture_count;
        require_of_each(
            field, values, own.size(), fmt::format("a whole number from -1 to {}", count - 1),
            [&](float x, std::size_t i) { return x == own[i] || (x == std::floor(x) && x >= -1 && x < float(count)); });
    }
    if (is_quaternion(info)) check_quaternions(info, values, own.size());
    if (field == ModelField::geom_size) check_sizes(values, model);
}

void check_parameters(const Model& model, const Parameters& parameters, int worlds) {
    for (const auto& [name, values] : parameters) check_values(model_field_named(name), values, model, worlds);
}

}  // namespace trine::physics
