// The parts of a deck that only gyrokinetics has: the profiles, [electrons], [modes], [mesh] and [markers].
#include <algorithm>

#include "particles/tokamak/readers.h"

namespace trine::tokamak {
namespace {

constexpr Knots profile_knots{0, last_radius, 971};
constexpr double reference_radius = 0.5, outermost_rim = 0.95;
constexpr int min_intervals = 4;  // between the filter's knots
constexpr std::int64_t max_markers = 1 << 24, max_gyrokinetic_steps = 10'000'000;

template <class T>
void read_whole(Section& section, std::string_view key, T& value, std::int64_t least, std::int64_t most) {
    if (const std::optional<Value> given = section.find(key)) value = T(given->whole(least, most));
}

void read_number(Section& section, std::string_view key, double& value, double least, double most) {
    if (const std::optional<Value> given = section.find(key)) value = given->number(least, most);
}

Spline sample(const Value& value) {
    const particles::Formula formula = value.radial_profile();
    return Spline::of(profile_knots, [&](double r) { return formula({r}); });
}

Spline read_logarithm(Section& ions, std::string_view key) {
    const std::optional<Value> given = ions.find(key);
    const particles::Formula formula = given ? given->radial_profile() : particles::Formula(1);
    const auto logarithm = [&](double r) {
        const double value = formula({r});
        if (value > 0) return std::log(value);
        throw given->error("must be positive up to r = {}; at r = {:.3g} it is {:g}", last_radius, r, value);
    };
    const double reference = logarithm(reference_radius);
    return Spline::of(profile_knots, [&](double r) { return logarithm(r) - reference; });
}

Spline read_gradient(Section& ions, std::string_view key, const Spline& logarithm, double minor_radius) {
    if (const std::optional<Value> given = ions.find(key)) return sample(*given);
    return Spline::of(profile_knots, [&](double r) { return -logarithm.slope(r) / minor_radius; });
}

Profiles read_profiles(Section& root, double minor_radius) {
    Section ions = root.section("ions");
    if (const std::optional<Value> charge = ions.find("charge"); charge && charge->number() != 1)
        throw charge->error("must be 1 for gyrokinetics");
    Profiles profiles{read_logarithm(ions, "density"), read_logarithm(ions, "temperature")};
    profiles.density_gradient = read_gradient(ions, "density_gradient", profiles.log_density, minor_radius);
    profiles.temperature_gradient = read_gradient(ions, "temperature_gradient", profiles.log_temperature, minor_radius);
    return profiles;
}

MeshSettings read_mesh(Section& root, double rho_star) {
    Section section = root.section("mesh", {"inner", "outer", "spacing", "order"});
    MeshSettings mesh;
    read_number(section, "inner", mesh.inner, 0.01, outermost_rim);
    read_number(section, "outer", mesh.outer, 0.01, outermost_rim);
    read_whole(section, "order", mesh.order, 1, 2);
    if (mesh.order == 1) mesh.spacing /= 2;
    read_number(section, "spacing", mesh.spacing, 0.1, 100);
    if (mesh.outer <= mesh.inner)
        throw section.error("outer", fmt::format("is {:g}, and must be beyond inner, {:g}", mesh.outer, mesh.inner));
    if (mesh.inner < mesh.spacing * rho_star) {
        throw section.error("inner", fmt::format("is {:g}, and must be at least one spacing, {:g}, from the axis",
                                                 mesh.inner, mesh.spacing * rho_star));
    }
    return mesh;
}

std::vector<int> read_toroidal_numbers(Section& modes) {
    const Value given = modes.need("n", "the toroidal number, or a list of them; or else give [orbits]");
    std::vector<int> numbers;
    for (const Value& item : given.items()) {
        const int n = int(item.whole(0, max_toroidal_number));
        if (std::ranges::count(numbers, n) != 0) throw given.error("has {} twice", n);
        numbers.push_back(n);
    }
    if (numbers.empty()) throw given.error("must have at least one toroidal number");
    return numbers;
}

FilterSettings read_filter(Section& modes, const MeshSettings& mesh, double rho_star) {
    FilterSettings filter;
    read_whole(modes, "harmonics", filter.harmonics, 0, 30);
    const double node_spacing = mesh.spacing / mesh.order, width = (mesh.outer - mesh.inner) / rho_star;
    filter.knot_spacing = std::max(filter.knot_spacing, node_spacing);
    read_number(modes, "knot_spacing", filter.knot_spacing, 0.1, 100);
    if (filter.knot_spacing < node_spacing) {
        throw modes.error("knot_spacing",
                          fmt::format("is {:g}, and must be at least the spacing of the mesh's nodes, {:g}",
                                      filter.knot_spacing, node_spacing));
    }
    if (width < min_intervals * filter.knot_spacing) {
        throw modes.error(
            "knot_spacing",
            fmt::format("is {:g}, and must fit {} times across the mesh, which is {:.3g} Larmor radii wide",
                        filter.knot_spacing, min_intervals, width));
    }
    return filter;
}

MarkerSettings read_markers(Section& root) {
    Section section = root.section("markers", {"count", "ring_points", "seed", "temperature", "margin"});
    MarkerSettings markers;
    read_whole(section, "count", markers.count, 1, max_markers);
    read_whole(section, "ring_points", markers.ring_points, 3, max_ring_points);
    read_whole(section, "seed", markers.seed, 0, INT64_MAX);
    read_number(section, "temperature", markers.temperature, 1, 4);
    read_number(section, "margin", markers.margin, 0, 1000);
    return markers;
}

}  // namespace

Gyrokinetic read_gyrokinetic(Section& root, const Deck& deck) {
    root.section("output").refuse("punctures", "is only for [orbits]");
    if (deck.steps > max_gyrokinetic_steps) {
        throw root.error("time",
                         fmt::format("asks for {} steps, and the limit is {}", deck.steps, max_gyrokinetic_steps));
    }

    Section modes = root.section("modes", {"n", "start", "polarisation", "knot_spacing", "harmonics"});
    Gyrokinetic model{.toroidal_numbers = read_toroidal_numbers(modes),
                      .profiles = read_profiles(root, deck.surfaces->minor_radius()),
                      .mesh = read_mesh(root, deck.rho_star()),
                      .markers = read_markers(root)};
    model.filter = read_filter(modes, model.mesh, deck.rho_star());
    if (const std::optional<Value> start = modes.find("start")) model.envelope = sample(*start);
    if (const std::optional<Value> form = modes.find("polarisation"))
        model.polarisation = form->choice<Polarisation>({"pade", "long wavelength"});
    Section electrons = root.section("electrons", {"temperature_ratio"});
    read_number(electrons, "temperature_ratio", model.electron_temperature, 0.01, 100);
    return model;
}

}  // namespace trine::tokamak
