#include "engine/plasma/particle_file.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "engine/output/hdf5.h"
#include "engine/output/run_files.h"
#include "engine/plasma/names.h"
#include "foundation/host_memory.h"
#include "foundation/text/decimal.h"
#include "particles/deck/units.h"
#include "particles/memory.h"

namespace trine::engine {
namespace {

double number_or(const hdf5::Object& object, const char* attribute, double fallback) {
    return object.has_attribute(attribute) ? object.attribute(attribute, 1)[0] : fallback;
}

hdf5::Object open_stored_iteration(const hdf5::Object& file, std::optional<std::int64_t> wanted) {
    if (!file.has_attribute("openPMD") || !file.has_child("data")) throw make_error("it is not in openPMD's layout");
    std::map<std::int64_t, std::string> names;
    for (const std::string& name : file.open_group("data").children()) {
        if (const auto number = parse_number<std::int64_t>(name)) names[*number] = name;
    }
    if (names.empty()) throw make_error("it has no iterations");
    const auto found = wanted ? names.find(*wanted) : std::prev(names.end());
    if (found == names.end()) {
        throw make_error("it has no iteration {}; they run from {} to {}", *wanted, names.begin()->first,
                         names.rbegin()->first);
    }
    return file.open_group("data/" + found->second);
}

hdf5::Object open_stored_species(const hdf5::Object& file, const hdf5::Object& iteration,
                                 const particles::ParticleFileChoice& choice) {
    std::string path = file.has_attribute("particlesPath") ? file.text_attribute("particlesPath") : "";
    if (path.ends_with('/')) path.pop_back();
    if (path.empty() || !iteration.has_child(path)) throw make_error("it has no particles");
    const hdf5::Object all = iteration.open_group(path);
    const std::vector<std::string> names = all.children();
    if (choice.species.empty() && names.size() == 1) return all.open_group(names[0]);
    if (std::ranges::count(names, choice.species) > 0) return all.open_group(choice.species);
    throw make_error("`species` must name one of its own: {}", fmt::join(names, ", "));
}

/// A species' records. Each component is a dataset, or a group that holds one constant.
class Records {
public:
    explicit Records(hdf5::Object species) : species_(std::move(species)) {
        for (const char* axis : axis_names) {
            for (const std::string record : {"position/", "momentum/"}) {
                if (has(record + axis) && !species_.is_group(record + axis)) count_ = open(record + axis).shape().at(0);
            }
        }
        if (count_ == 0) throw make_error("the species lists no positions or momenta");
        constexpr std::size_t max_particles = 1 << 30, bytes_each = 200;  // with the copies that loading makes
        if (count_ > max_particles) throw make_error("it has {} particles, and may have {}", count_, max_particles);
        particles::require_memory("it", count_ * bytes_each, "this machine", host_memory_bytes());
        weights_ = has("weighting") ? in_si("weighting") : std::vector(count_, 1.0);
    }

    [[nodiscard]] const std::vector<double>& weights() const { return weights_; }
    [[nodiscard]] bool has(const std::string& path) const {
        return species_.has_child(path.substr(0, path.find('/'))) && species_.has_child(path);
    }

    [[nodiscard]] double time_offset(const std::string& record) const {
        return number_or(open(record), "timeOffset", 0);
    }

    /// For one physical particle. A component that is missing is zero.
    [[nodiscard]] std::vector<double> read(const std::string& path) const {
        if (!has(path)) return std::vector<double>(count_);
        std::vector<double> values = in_si(path);
        const hdf5::Object record = open(path.substr(0, path.find('/')));
        const double power = number_or(record, "macroWeighted", 0) * number_or(record, "weightingPower", 0);
        for (std::size_t i = 0; i < count_ && power != 0; ++i) values[i] /= std::pow(weights_[i], power);
        return values;
    }

private:
    [[nodiscard]] hdf5::Object open(const std::string& path) const {
        return species_.is_group(path) ? species_.open_group(path) : species_.open_dataset(path);
    }

    [[nodiscard]] std::vector<double> in_si(const std::string& path) const {
        const hdf5::Object component = open(path);
        const bool is_constant = species_.is_group(path);
        if (!is_constant && component.shape() != hdf5::Shape{count_}) throw make_error("{} has the wrong shape", path);
        std::vector<double> values =
            is_constant ? std::vector(count_, component.attribute("value", 1)[0]) : component.read<double>();
        for (const double unit = number_or(component, "unitSI", 1); double& value : values) value *= unit;
        return values;
    }

    hdf5::Object species_;
    std::size_t count_ = 0;
    std::vector<double> weights_;
};

particles::ParticleList read_list(const Records& records, double default_mass) {
    namespace si = particles::si;
    const std::vector<double>& weights = records.weights();
    const auto first = std::ranges::find_if(weights, [](double weight) { return weight > 0; });
    if (first == weights.end()) throw make_error("its particles have no weight");
    if (!records.has("momentum")) throw make_error("its particles have no momentum");
    particles::ParticleList list{std::vector<particles::BunchParticle>(weights.size())};
    if (records.has("charge")) list.charge = records.read("charge")[first - weights.begin()] / si::e;
    if (records.has("mass")) list.mass = records.read("mass")[first - weights.begin()] / si::electron_mass;
    const double mc = list.mass.value_or(default_mass) * si::electron_mass * si::c;

    for (int a = 0; a < 3; ++a) {
        const std::string axis = axis_names[a];
        const std::vector<double> position = records.read("position/" + axis),
                                  offset = records.read("positionOffset/" + axis),
                                  momentum = records.read("momentum/" + axis);
        // WarpX writes zeros along an axis that its grid lacks.
        const bool is_flat = position.size() > 1 && std::ranges::count(position, 0.0) == std::ssize(position);
        list.has_axis[a] = records.has("position/" + axis) && !is_flat;
        for (std::size_t i = 0; i < weights.size(); ++i) {
            particles::BunchParticle& particle = list.particles[i];
            particle.weight = weights[i];
            particle.position[a] = position[i] + offset[i];
            particle.u[a] = momentum[i] / mc;
            constexpr double max_u = 1e7;
            const bool is_sound = std::isfinite(particle.position[a] + weights[i]) && std::abs(particle.u[a]) <= max_u;
            if (weights[i] == 0 || (weights[i] > 0 && is_sound)) continue;
            throw make_error("particle {} has the weight {:g}, {} = {:g} m, and u{} = {:g}", i, weights[i], axis,
                             particle.position[a], axis, particle.u[a]);
        }
    }
    std::erase_if(list.particles, [](const particles::BunchParticle& particle) { return particle.weight == 0; });
    return list;
}

}  // namespace

particles::ParticleList read_openpmd_particles(const std::filesystem::path& file,
                                               const particles::ParticleFileChoice& choice) {
    return reading(file, [&] {
        const hdf5::Object root = hdf5::Object::open_file(file),
                           iteration = open_stored_iteration(root, choice.iteration);
        const Records records(open_stored_species(root, iteration, choice));
        particles::ParticleList list = read_list(records, choice.mass);
        list.momentum_time = records.time_offset("momentum") * number_or(iteration, "timeUnitSI", 1);
        if (!std::isfinite(list.momentum_time)) throw make_error("the momentum's timeOffset is not finite");
        return list;
    });
}

}  // namespace trine::engine
