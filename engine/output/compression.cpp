#include "engine/output/compression.h"

#include <cmath>

#include "engine/output/json.h"
#include "foundation/text/decimal.h"

namespace trine::engine {

void Compression::set_field_error(std::string_view text) {
    relative = text.ends_with('%');
    const std::string_view number = text.substr(0, text.size() - int(relative));
    field_error = parse_decimal(number).value_or(0);
    if (!(field_error > 0) || !std::isfinite(field_error))
        throw input_error("a field's error must be a positive number, or a percentage such as 0.1%, and is '{}'", text);
    if (relative) field_error /= 100;
    on = true;
}

double Compression::bound_for(std::span<const double> values) const {
    if (!relative) return field_error;
    double largest = 0;
    for (const double value : values) largest = std::max(largest, std::abs(value));
    return field_error * largest;
}

Json Compression::to_json() const {
    if (!on) return {};
    return {{"filter", "deflate"}, {relative ? "relative_field_error" : "field_error", field_error}};
}

Compression Compression::from_json(const Json& json) {
    if (json.is_null()) return {};
    const bool relative = json.contains("relative_field_error");
    return {true, json.at(relative ? "relative_field_error" : "field_error"), relative};
}

bool is_compressed(const Json& manifest) { return !manifest.value("compression", Json()).is_null(); }

void quantise(std::span<double> values, double bound) {
    if (!(bound > 0) || !std::isfinite(2 * bound)) return;
    const double step = std::ldexp(1.0, std::ilogb(2 * bound));
    for (double& value : values) {
        const double steps = std::nearbyint(value / step) + 0.0;  // adding 0 turns -0 into +0
        if (std::isfinite(steps)) value = steps * step;
    }
}

}  // namespace trine::engine
