#include <fmt/ranges.h>

#include <cmath>
#include <random>

#include "physics/api/compiled_model.h"

namespace trine {
namespace {

/// The parameter itself, and any that must change with it for the model to make sense.
std::vector<std::string> scaled_together(const std::string& parameter) {
    if (parameter == "body_mass") return {parameter, "body_inertia"};
    if (parameter == "actuator_gainprm") return {parameter, "actuator_biasprm"};
    return {parameter};
}

void check(const Scaling& scaling, const physics::Model& model) {
    std::vector<std::string> known;
    for (const auto& shape : physics::parameter_shapes(model)) known.push_back(shape.first);
    if (std::ranges::count(known, scaling.parameter) == 0) {
        throw input_error("there is no parameter '{}'; those are {}", scaling.parameter, fmt::join(known, ", "));
    }
    if (!(0 <= scaling.low && scaling.low <= scaling.high && std::isfinite(scaling.high))) {
        throw input_error("the factors of {} must ascend from 0 or more, and are {} and {}", scaling.parameter,
                          scaling.low, scaling.high);
    }
}

}  // namespace

Parameters randomise(const Model& model, int worlds, const std::vector<Scaling>& scalings, std::uint64_t seed) {
    if (worlds < 1) throw input_error("the number of worlds must be at least 1, and is {}", worlds);
    const detail::CompiledModel& compiled = detail::CompiledModel::of(model);
    const auto nominal = [&](const std::string& name) -> const physics::Array& {
        return compiled.arrays[name == "gravity" ? "opt.gravity" : name];
    };

    std::mt19937_64 random(seed);
    Parameters parameters;
    for (const Scaling& scaling : scalings) {
        check(scaling, compiled.tables);
        std::vector<float> factors(std::size_t(worlds) * nominal(scaling.parameter).rows());
        for (float& factor : factors) factor = std::uniform_real_distribution(scaling.low, scaling.high)(random);

        for (const std::string& name : scaled_together(scaling.parameter)) {
            const physics::Array& own = nominal(name);
            std::vector<float>& values = parameters[name];
            while (values.size() < own.values.size() * worlds) {
                values.insert(values.end(), own.values.begin(), own.values.end());
            }
            for (std::size_t i = 0; i < values.size(); ++i) values[i] *= factors[i / own.columns];
        }
    }
    return parameters;
}

}  // namespace trine
