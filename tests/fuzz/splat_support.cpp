#include "tests/fuzz/splat_support.h"

#include <algorithm>

namespace trine::fuzz {

Splats few_splats(int degree) {
    Splats splats{.degree = degree};
    for (const float x : {0.25f, 0.75f}) {
        splats.means.emplace_back(x, -x, 1);
        splats.scales.emplace_back(x, x / 2, x / 4);
        splats.rotations.push_back(Eigen::Quaternionf(1, x, 0, -x).normalized());
        splats.opacities.push_back(x);
        splats.harmonics.insert(splats.harmonics.end(), splats.coefficients(), {x, 0, -x});
    }
    return splats;
}

std::string saved(const std::string& name, int degree) {
    const std::filesystem::path path = write(name, "");
    save_splats(few_splats(degree), path, {.overwrite = true});
    return contents(path);
}

void load_still(const std::filesystem::path& path) {
    constexpr float tolerance = 1e-4f;
    const Splats splats = load_splats(path).splats;
    require(splats.harmonics.size() == splats.size() * splats.coefficients(), "each splat has its harmonics");
    for (std::size_t i = 0; i < splats.size(); ++i) {
        require(splats.means[i].allFinite() && splats.scales[i].allFinite(), "means and scales are finite");
        require(std::abs(splats.rotations[i].norm() - 1) < tolerance, "a quaternion has unit length");
        require(splats.opacities[i] >= 0 && splats.opacities[i] <= 1, "an opacity is from 0 to 1");
    }
    require(std::ranges::all_of(splats.harmonics, [](auto& k) { return k.allFinite(); }), "harmonics are finite");
}

}  // namespace trine::fuzz
