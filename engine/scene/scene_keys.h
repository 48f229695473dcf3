// Values that several of a scene's tables have.
#pragma once

#include <cfloat>

#include "engine/scene/rigging.h"
#include "foundation/text/table_reader.h"

namespace trine::engine {

/// Exactly that many numbers, each within the range of a float; or nothing, if the key is absent.
template <int count, class Real = float>
std::optional<Eigen::Vector<Real, count>> numbers(TableReader& table, std::string_view key) {
    std::vector<Real> values;
    table.read(key, values);
    if (!table.has(key)) return std::nullopt;
    if (values.size() != count) throw table.error(key, fmt::format("must be {} numbers", count));
    if (std::ranges::any_of(values, [](Real x) { return std::abs(x) > FLT_MAX; }))
        throw table.error(key, "is too large");
    return Eigen::Vector<Real, count>(values.data());
}

/// The key `body`, which must name one of the model's. By default it is the world.
inline std::string body_in(TableReader& table, const physics::ModelArrays& m) {
    std::string body = "world";
    table.read("body", body);
    table.at("body", [&] { return id_of(m, "body", body); });
    return body;
}

}  // namespace trine::engine
