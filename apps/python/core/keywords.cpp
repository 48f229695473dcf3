#include "apps/python/core/keywords.h"

#include <fmt/ranges.h>

#include "foundation/error.h"
#include "physics/control/planner_options.h"
#include "physics/control/quantities.h"
#include "splatting/cameras/lens_model.h"

namespace trine::python {
namespace {

// In the order of the enumerators.
using Names = std::vector<std::string_view>;
Names names_of(Side) { return {"both", "above", "below"}; }
Names names_of(Loss) { return {"square", "linear", "step"}; }
Names names_of(Spline) { return {"hold", "linear", "cubic"}; }
Names names_of(Method) { return {physics::method_names.begin(), physics::method_names.end()}; }
Names names_of(Risk) { return {physics::risk_names.begin(), physics::risk_names.end()}; }
Names names_of(ContactMode) { return {"anchored", "comfree", "mujoco"}; }
Names names_of(Layer) { return {"rgba", "expected_depth", "median_depth"}; }
Names names_of(Quantity) { return {physics::quantity_names.begin(), physics::quantity_names.end()}; }

template <class Enum>
Enum enumerator_named(std::string_view key, const std::string& name) {
    const Names names = names_of(Enum{});
    const auto found = std::ranges::find(names, name);
    if (found == names.end()) throw input_error("{} must be one of {}, and is '{}'", key, fmt::join(names, ", "), name);
    return Enum(found - names.begin());
}

// Each struct lists its members once, for both directions.
#define MEMBER(name) visit(#name, value.name)

void each_member(DeviceChoice& value, const auto& visit) {
    MEMBER(backend), visit("device", value.index), MEMBER(threads);
}

void each_member(SimulationOptions& value, const auto& visit) {
    each_member(value.device, visit);
    MEMBER(contact), MEMBER(max_contacts), MEMBER(sweeps), MEMBER(comfree_stiffness), MEMBER(comfree_damping);
    MEMBER(parameters);
}

void each_member(PlannerOptions& value, const auto& visit) {
    MEMBER(method), MEMBER(samples), MEMBER(iterations), MEMBER(horizon), MEMBER(timestep), MEMBER(knots);
    MEMBER(spline), MEMBER(noise), MEMBER(least_noise_share), MEMBER(temperature), MEMBER(elite_share), MEMBER(seed);
    MEMBER(polish), MEMBER(horizon_annealing), MEMBER(iteration_annealing);
    MEMBER(delay), MEMBER(models), MEMBER(risk), MEMBER(cvar_share);
    each_member(value.simulation, visit);
}

void each_member(Feedback& value, const auto& visit) {
    MEMBER(states), MEMBER(earlier_states), MEMBER(gains), MEMBER(quaternions), MEMBER(limits);
}

void each_member(SampleStatistics& value, const auto& visit) {
    MEMBER(failed_share), MEMBER(effective), MEMBER(temperature), MEMBER(noise_factor), MEMBER(term_spreads);
}

void each_member(Plan& value, const auto& visit) {
    MEMBER(start), MEMBER(spacing), MEMBER(spline), MEMBER(knots), MEMBER(lead);
    MEMBER(cost), MEMBER(term_costs), MEMBER(samples), MEMBER(seconds);
    each_member(value.feedback, visit);
    each_member(value.statistics, visit);
    visit("diverged", value.trouble.diverged);
    visit("overflowed", value.trouble.overflowed);
    visit("unconverged", value.trouble.unconverged);
}

void each_member(Term& value, const auto& visit) {
    MEMBER(name), MEMBER(quantity), MEMBER(of), MEMBER(relative_to), MEMBER(goal), MEMBER(interval), MEMBER(repeats);
    MEMBER(scale), MEMBER(side), MEMBER(tolerance), MEMBER(loss), MEMBER(weight), MEMBER(final_weight);
    MEMBER(formula);
}

void each_member(State& value, const auto& visit) {
    MEMBER(time);
#define STATE_MEMBER(name, ...) MEMBER(name);
    TRINE_STATE_FIELDS(STATE_MEMBER)
#undef STATE_MEMBER
}

/// A camera's coefficients as a list, whose length depends on whether it is a fisheye.
struct DistortionOf {
    Camera& camera;
};

void each_member(Camera& value, const auto& visit) {
    MEMBER(name), MEMBER(width), MEMBER(height), MEMBER(fx), MEMBER(fy), MEMBER(cx), MEMBER(cy);
    MEMBER(position), MEMBER(rotation), MEMBER(near), MEMBER(fisheye);
    DistortionOf distortion{value};
    visit("distortion", distortion);
}

void each_member(ViewOptions& value, const auto& visit) { MEMBER(width), MEMBER(height), MEMBER(fov), MEMBER(up); }

void each_member(Placement& value, const auto& visit) { MEMBER(position), MEMBER(rotation), MEMBER(scale); }

void each_member(Budget& value, const auto& visit) { MEMBER(fraction), MEMBER(count), MEMBER(seconds); }

void each_member(Gaze& value, const auto& visit) { MEMBER(point), MEMBER(radius); }

void each_member(RenderOptions& value, const auto& visit) {
    MEMBER(background), MEMBER(degree), MEMBER(antialiased), MEMBER(depth), MEMBER(time), MEMBER(budget), MEMBER(gaze),
        MEMBER(prefilter);
}

void each_member(ModelCamera& value, const auto& visit) {
    MEMBER(name), MEMBER(width), MEMBER(height), MEMBER(near), MEMBER(crops);
}

void each_member(Look& value, const auto& visit) {
    MEMBER(groups), MEMBER(hidden), MEMBER(shadows), MEMBER(reflections), MEMBER(samples), MEMBER(background),
        MEMBER(textures), MEMBER(normals);
}

void each_member(TrainingOptions& value, const auto& visit) {
    MEMBER(steps), MEMBER(splats), MEMBER(hold_out), MEMBER(batch), MEMBER(exposure), MEMBER(seed);
}

#undef MEMBER

template <class T>
const char* description() {
    if (std::is_same_v<T, bool> || std::is_same_v<T, std::optional<bool>>) return "True or False";
    if (std::is_same_v<T, std::string>) return "a string";
    if (std::is_same_v<T, std::vector<std::string>>) return "a list of strings";
    if (std::is_same_v<T, std::vector<int>>) return "a list of integers";
    if (std::is_floating_point_v<T>) return "a number";
    if (std::is_unsigned_v<T>) return "an integer from 0 to 2^64 - 1";
    if (std::is_integral_v<T> || std::is_same_v<T, std::optional<int>>) return "a 32-bit integer";
    return "an array of float32";
}

template <class T>
T cast(const char* key, nb::handle given) {
    T value{};
    if (nb::try_cast(given, value)) return value;
    throw input_error("{} must be {}, and is {}", key, description<T>(), nb::repr(given).c_str());
}

template <class T>
void read(const char* key, nb::handle given, T& member) {
    if constexpr (std::is_enum_v<T>) {
        member = enumerator_named<T>(key, cast<std::string>(key, given));
    } else if constexpr (std::is_same_v<T, Vector> || std::is_same_v<T, std::vector<float>>) {
        const auto array = cast<HostArray<const float>>(key, given);
        member.resize(array.size());
        std::ranges::copy(span_of(array), member.data());
    } else {
        member = cast<T>(key, given);
    }
}

void read(const char* key, nb::handle given, Matrix& member) {
    const auto array = cast<HostArray<const float>>(key, given);
    if (array.ndim() != 2) throw input_error("{} must have two dimensions, and has {}", key, array.ndim());
    member = Eigen::Map<const Matrix>(array.data(), Eigen::Index(array.shape(0)), Eigen::Index(array.shape(1)));
}

template <int size>
Eigen::Vector<float, size> cast_floats(const char* key, nb::handle given) {
    const auto array = cast<HostArray<const float>>(key, given);
    if (array.size() != size) throw input_error("{} must have {} numbers, and has {}", key, size, array.size());
    return Eigen::Vector<float, size>(array.data());
}

void read(const char* key, nb::handle given, Eigen::Vector2f& member) { member = cast_floats<2>(key, given); }
void read(const char* key, nb::handle given, Eigen::Vector3f& member) { member = cast_floats<3>(key, given); }

void read(const char* key, nb::handle given, std::optional<Eigen::Vector3f>& member) {
    if (!given.is_none()) member = cast_floats<3>(key, given);
}

void read(const char* key, nb::handle given, Eigen::Matrix3f& member) {
    member = cast_floats<9>(key, given).reshaped<Eigen::RowMajor>(3, 3);
}

void read(const char* key, nb::handle given, Eigen::Quaternionf& member) {
    const Eigen::Vector4f wxyz = cast_floats<4>(key, given);
    member = {wxyz[0], wxyz[1], wxyz[2], wxyz[3]};
}

void read(const char* key, nb::handle given, std::optional<Backend>& member) {
    member = parse_backend(cast<std::string>(key, given));
}

void read(const char* /*key*/, nb::handle given, Budget& member) { read_keywords(nb::cast<nb::dict>(given), member); }

void read(const char* /*key*/, nb::handle given, std::optional<Gaze>& member) {
    read_keywords(nb::cast<nb::dict>(given), member.emplace());
}

void read(const char* key, nb::handle given, DistortionOf& member) {
    splatting::set_distortion(member.camera, span_of(cast<HostArray<const float>>(key, given)));
}

void read(const char* key, nb::handle given, Parameters& member) {
    for (const auto [name, values] : nb::cast<nb::dict>(given)) read(key, values, member[cast<std::string>(key, name)]);
}

template <class T>
nb::object object_of(const T& member) {
    if constexpr (std::is_enum_v<T>) {
        return nb::cast(names_of(member).at(std::size_t(member)));
    } else if constexpr (std::is_same_v<T, Vector> || std::is_same_v<T, std::vector<float>>) {
        return to_numpy(member.data(), {std::size_t(member.size())});
    } else if constexpr (std::is_same_v<T, std::string>) {
        return to_text(member);
    } else {
        return nb::cast(member);
    }
}

nb::object object_of(const Matrix& member) {
    return to_numpy(member.data(), {std::size_t(member.rows()), std::size_t(member.cols())});
}

nb::object object_of(const Eigen::Vector3f& member) { return to_numpy(member.data(), {3}); }

nb::object object_of(const std::optional<Eigen::Vector3f>& member) { return member ? object_of(*member) : nb::none(); }

nb::object object_of(const Eigen::Quaternionf& q) {
    return to_numpy(std::array{q.w(), q.x(), q.y(), q.z()}.data(), {4});
}

nb::object object_of(const Eigen::Matrix3f& member) { return object_of(Matrix(member)); }

nb::object object_of(const std::optional<Backend>& member) { return nb::cast(member ? name_of(*member) : "auto"); }

nb::object object_of(const DistortionOf& member) { return object_of(splatting::distortion_of(member.camera)); }

nb::object object_of(const Parameters& member) { return keywords_of(member); }

void read_members(const nb::dict& keywords, auto& value) {
    Names known;
    each_member(value, [&](const char* key, auto& member) {
        known.emplace_back(key);
        if (keywords.contains(key)) read(key, nb::object(keywords[key]), member);
    });
    for (const nb::handle key : keywords.keys()) {
        const auto name = nb::cast<std::string>(key);
        if (std::ranges::count(known, name) > 0) continue;
        throw nb::type_error(fmt::format("unknown keyword '{}'; there are {}", name, fmt::join(known, ", ")).c_str());
    }
}

nb::dict members_of(auto& value) {
    nb::dict keywords;
    each_member(value, [&](const char* key, const auto& member) { keywords[key] = object_of(member); });
    return keywords;
}

}  // namespace

void read_keywords(const nb::dict& keywords, SimulationOptions& simulation) { read_members(keywords, simulation); }
void read_keywords(const nb::dict& keywords, PlannerOptions& options) { read_members(keywords, options); }
void read_keywords(const nb::dict& keywords, Plan& plan) { read_members(keywords, plan); }
void read_keywords(const nb::dict& keywords, Term& term) { read_members(keywords, term); }
void read_keywords(const nb::dict& keywords, State& state) { read_members(keywords, state); }
void read_keywords(const nb::dict& keywords, DeviceChoice& device) { read_members(keywords, device); }
void read_keywords(const nb::dict& keywords, Camera& camera) { read_members(keywords, camera); }
void read_keywords(const nb::dict& keywords, ViewOptions& view) { read_members(keywords, view); }
void read_keywords(const nb::dict& keywords, Placement& placement) { read_members(keywords, placement); }
void read_keywords(const nb::dict& keywords, Budget& budget) { read_members(keywords, budget); }
void read_keywords(const nb::dict& keywords, Gaze& gaze) { read_members(keywords, gaze); }
void read_keywords(const nb::dict& keywords, RenderOptions& options) { read_members(keywords, options); }
void read_keywords(const nb::dict& keywords, ModelCamera& camera) { read_members(keywords, camera); }
void read_keywords(const nb::dict& keywords, Look& look) { read_members(keywords, look); }
void read_keywords(const nb::dict& keywords, TrainingOptions& options) { read_members(keywords, options); }

nb::dict keywords_of(PlannerOptions options) { return members_of(options); }
nb::dict keywords_of(Plan plan) { return members_of(plan); }
nb::dict keywords_of(Term term) { return members_of(term); }
nb::dict keywords_of(State state) { return members_of(state); }
nb::dict keywords_of(Camera camera) { return members_of(camera); }
nb::dict keywords_of(ModelCamera camera) { return members_of(camera); }
nb::dict keywords_of(Placement placement) { return members_of(placement); }
nb::dict keywords_of(Look look) { return members_of(look); }

nb::dict keywords_of(const Parameters& parameters) {
    nb::dict keywords;
    for (const auto& [name, values] : parameters) keywords[name.c_str()] = object_of(values);
    return keywords;
}

Tuple<nb::str, int> to_python(const DeviceChoice& device) {
    return nb::make_tuple(object_of(device.backend), device.index);
}

Layer layer_named(const std::string& name) { return enumerator_named<Layer>("layer", name); }

}  // namespace trine::python
