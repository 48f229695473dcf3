// Domain randomisation: random scale factors on model fields.
#include <cmath>
#include <random>

#include "physics/api/compiled_model.h"
#include "physics/parameters.h"

namespace trine {

Parameters randomise(const Model& model, int worlds, const std::vector<Scaling>& scalings, std::uint64_t seed) {
    if (worlds < 1) throw input_error("the number of worlds must be at least 1, and is {}", worlds);
    const physics::ModelArrays& arrays = detail::CompiledModel::of(model).arrays;

    std::mt19937_64 random(seed);
    Parameters parameters;
    for (const Scaling& scaling : scalings) {
        const ModelField named = model_field_named(scaling.parameter);
        const FieldInfo& scaled = field_info(named);
        if (scaled.type != ElementType::float32 || scaled.name.ends_with("quat"))
            throw input_error("{} cannot be scaled; give each world its own values", scaled.name);
        if (!(0 <= scaling.low && scaling.low <= scaling.high && std::isfinite(scaling.high))) {
            throw input_error("the factors of {} must ascend from 0 or more, and are {} and {}", scaling.parameter,
                              scaling.low, scaling.high);
        }
        std::vector<float> factors(std::size_t(worlds) * arrays[physics::array_name(scaled)].rows());  // [world, row]
        for (float& factor : factors) factor = std::uniform_real_distribution(scaling.low, scaling.high)(random);

        for (const FieldInfo* field : {&scaled, physics::scaled_with(named)}) {
            if (field == nullptr) continue;
            const physics::Array& nominal = arrays[physics::array_name(*field)];
            std::vector<float>& values = parameters[std::string(field->name)];
            while (values.size() < nominal.values.size() * worlds) {
                values.insert(values.end(), nominal.values.begin(), nominal.values.end());
            }
            for (std::size_t i = 0; i < values.size(); ++i) values[i] *= factors[i / nominal.columns];
        }
    }
    return parameters;
}

}  // namespace trine
