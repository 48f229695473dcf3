#include "engine/plasma/openpmd.h"

#include <fmt/chrono.h>

#include <algorithm>
#include <cfloat>

namespace trine::engine {
namespace {

using hdf5::Object;
using particles::Deck;
namespace si = particles::si;

/// Powers of m, kg, s, A, K, mol and cd.
using Dimension = std::array<double, 7>;

/// What all the components of a record share.
struct Record {
    Dimension dimension{};
    double unit_si = 1;
    double time_offset_steps = 0;  ///< openPMD's timeOffset, in steps
    double weighting_power =
        0;  ///< openPMD's weightingPower: 1 for a quantity that sums over a macroparticle's real particles
};

constexpr Dimension length{1};
constexpr double half_a_step_old = -0.5;

Record field_record(const std::string& name, const Deck& deck) {
    const particles::Units units = deck.units_in_si();
    if (name == "phi") return {{2, 1, -3, -1}, units.potential()};
    if (name.ends_with("_density")) return {{-3}, units.density};
    if (name.ends_with("_temperature")) return {{2, 1, -2}, deck.si ? si::e : units.energy()};
    if (name.ends_with("_j")) return {{-2, 0, 0, 1}, units.current()};
    if (name == "E") return {{1, 1, -3, -1}, units.electric()};
    if (name == "B") return {{0, 1, -2, -1}, units.magnetic()};
    if (name == "j") return {{-2, 0, 0, 1}, units.current(), half_a_step_old};
    return {{-3, 0, 1, 1}, units.charge_density()};
}

/// Values in SI units can exceed the range of the float32 in which they were computed.
bool fits_float32(const std::vector<double>& values) {
    double largest = 0;
    for (const double value : values) largest = std::max(largest, std::abs(value));
    return largest == 0 || (largest >= FLT_MIN / FLT_EPSILON && largest <= FLT_MAX);
}

/// Readers need a record's components to have one shape, so the nodes on the box's upper faces are left out.
std::vector<double> cell_values(const PlasmaField& field, const Deck& deck) {
    const auto& [x, y, z] = deck.axes;
    const std::size_t row = field.points[0], plane = deck.dimensions > 1 ? row * field.points[1] : 0;
    std::vector<double> values;
    values.reserve(std::size_t(x.cells) * y.cells * z.cells);
    for (int k = 0; k < z.cells; ++k) {
        for (int j = 0; j < y.cells; ++j) {
            const double* first = &field.values[k * plane + j * row];
            values.insert(values.end(), first, first + x.cells);
        }
    }
    return values;
}

template <class T>
std::vector<T> slowest_first(std::vector<T> x_first) {
    std::ranges::reverse(x_first);
    return x_first;
}

template <class Stored, class T>
Object store(const Object& parent, const std::string& name, const hdf5::Shape& shape, const std::vector<T>& values,
             double unit_si) {
    Object dataset = parent.create_dataset<Stored>(name, shape);
    dataset.write(values);
    dataset.set_number("unitSI", unit_si);
    return dataset;
}

Object store_constant(const Object& parent, const std::string& name, std::uint64_t count, double value,
                      double unit_si) {
    Object group = parent.create_group(name);
    group.set_number("value", value);
    group.set_numbers("shape", std::vector{count});
    group.set_number("unitSI", unit_si);
    return group;
}

void set_dimension(const Object& record, const Dimension& dimension) {
    record.set_numbers("unitDimension", std::vector(dimension.begin(), dimension.end()));
}

class Writer {
public:
    Writer(const Deck& deck, const SnapshotData& snapshot, const Compression& compression)
        : deck_(deck), snapshot_(snapshot), compression_(compression), units_(deck.units_in_si()) {
        for (int axis = 0; axis < deck.dimensions; ++axis) corner_.push_back(deck.axes[axis].lower);
        corner_[0] += snapshot.window_offset;
    }

    void write(const Object& file) const {
        write_header(file);
        const Object iteration = file.create_group(fmt::format("data/{}", snapshot_.step));
        iteration.set_number("time", double(snapshot_.step) * deck_.dt);
        iteration.set_number("dt", deck_.dt);
        iteration.set_number("timeUnitSI", units_.time);
        for (std::size_t i = 0; i < snapshot_.fields.size(); ++i)
            write_field(iteration, deck_.output.fields[i], snapshot_.fields[i]);
        for (std::size_t i = 0; i < snapshot_.particles.size(); ++i) {
            const std::string& name = deck_.output.particles[i];
            write_species(iteration.create_group("particles/" + name),
                          *std::ranges::find(deck_.species, name, &particles::Species::name), snapshot_.particles[i]);
        }
        for (std::size_t i = 0; i < snapshot_.histograms.size(); ++i)
            write_histogram(iteration, deck_.output.histograms[i], snapshot_.histograms[i]);
    }

private:
    void write_header(const Object& file) const {
        file.set_ascii("openPMD", "1.1.0");
        file.set_number("openPMDextension", std::uint32_t{0});
        file.set_ascii("basePath", "/data/%T/");
        if (!snapshot_.fields.empty()) file.set_ascii("meshesPath", "meshes/");
        if (!snapshot_.particles.empty()) file.set_ascii("particlesPath", "particles/");
        file.set_ascii("iterationEncoding", "fileBased");
        file.set_ascii("iterationFormat", "data_%06T.h5");
        file.set_ascii("author", "unknown");  // runs are shared, so they do not name their user
        file.set_ascii("software", "Trine");
        file.set_ascii("softwareVersion", TRINE_VERSION);
        file.set_ascii("date", fmt::format("{:%Y-%m-%d %H:%M:%S} +0000", fmt::gmtime(std::time(nullptr))));
    }

    /// Stores them in the run's precision.
    Object store_reals(const Object& parent, const std::string& name, const hdf5::Shape& shape,
                       const std::vector<double>& values, double unit_si) const {
        return !deck_.float64 && fits_float32(values) ? store<float>(parent, name, shape, values, unit_si)
                                                      : store<double>(parent, name, shape, values, unit_si);
    }

    Object store_field(const Object& parent, const std::string& name, const hdf5::Shape& shape,
                       std::vector<double> values, double unit_si) const {
        if (compression_.field_error == 0) return store_reals(parent, name, shape, values, unit_si);
        const bool single = !deck_.float64 && fits_float32(values);
        if (single) std::ranges::transform(values, values.begin(), [](double value) { return float(value); });
        const double bound = compression_.bound_for(values);
        quantise(values, bound);
        Object dataset = single ? store<float>(parent, name, shape, values, unit_si)
                                : store<double>(parent, name, shape, values, unit_si);
        dataset.set_number("trine_error_bound", bound);
        return dataset;
    }

    void describe(const Object& object, const Record& record) const {
        set_dimension(object, record.dimension);
        object.set_number("timeOffset", record.time_offset_steps * deck_.dt);
    }

    void write_field(const Object& iteration, const std::string& name,
                     const std::vector<PlasmaField>& components) const {
        const Record record = field_record(name, deck_);
        const std::string path = "meshes/" + name;
        const bool is_scalar = components.size() == 1;
        const Object mesh =
            is_scalar ? write_component(iteration, path, components[0], record) : iteration.create_group(path);
        for (std::size_t i = 0; !is_scalar && i < components.size(); ++i)
            write_component(mesh, axis_names[i], components[i], record);

        describe(mesh, record);
        mesh.set_ascii("geometry", "cartesian");
        mesh.set_ascii("dataOrder", "C");
        mesh.set_ascii("axisLabels", slowest_first(std::vector<std::string>(axis_names.begin(),
                                                                            axis_names.begin() + deck_.dimensions)));
        mesh.set_numbers("gridSpacing", slowest_first(components[0].spacing));
        mesh.set_numbers("gridGlobalOffset", slowest_first(corner_));
        mesh.set_number("gridUnitSI", units_.length);
    }

    Object write_component(const Object& parent, const std::string& name, const PlasmaField& field,
                           const Record& record) const {
        hdf5::Shape cells;
        std::vector<double> stagger;  // in cells: on a node, or halfway to the next
        for (int axis = 0; axis < deck_.dimensions; ++axis) {
            cells.push_back(deck_.axes[axis].cells);
            stagger.push_back(0.5 * double(std::lround(2 * (field.first[axis] - corner_[axis]) / field.spacing[axis])));
        }
        Object dataset = store_field(parent, name, slowest_first(cells), cell_values(field, deck_), record.unit_si);
        dataset.set_numbers("position", slowest_first(stagger));
        return dataset;
    }

    /// openPMD has no histograms, and its readers pass over this group. The attributes are named as a mesh's are.
    void write_histogram(const Object& iteration, const particles::Histogram& histogram,
                         const PlasmaField& binned) const {
        std::vector<std::string> labels;
        std::vector<double> lower;
        for (const particles::HistogramAxis& axis : histogram.axes)
            labels.push_back(axis.text), lower.push_back(axis.lower);
        const Object dataset = iteration.create_dataset<double>(
            "histograms/" + histogram.name, slowest_first(hdf5::Shape(binned.points.begin(), binned.points.end())));
        dataset.write(binned.values);
        dataset.set_ascii("species", deck_.species[histogram.species].name);
        dataset.set_ascii("axisLabels", slowest_first(labels));
        dataset.set_numbers("gridSpacing", slowest_first(binned.spacing));
        dataset.set_numbers("gridGlobalOffset", slowest_first(lower));
        dataset.set_numbers("position", std::vector(lower.size(), 0.5));
    }

    void describe_particles(const Object& object, const Record& record, bool macro_weighted = false) const {
        describe(object, record);
        object.set_number("macroWeighted", std::uint32_t{macro_weighted});
        object.set_number("weightingPower", record.weighting_power);
    }

    void write_species(const Object& group, const particles::Species& species, const PlasmaParticles& particles) const {
        const std::size_t count = particles.id.size();
        const Object position = group.create_group("position"), offset = group.create_group("positionOffset");
        for (int axis = 0; axis < deck_.dimensions; ++axis) {
            store<double>(position, axis_names[axis], {count}, particles.position[axis], units_.length);
            store_constant(offset, axis_names[axis], count, 0, units_.length);
        }
        describe_particles(position, {length});
        describe_particles(offset, {length});

        const Object momentum = group.create_group("momentum");
        for (int axis = 0; axis < 3; ++axis) {
            store_reals(momentum, axis_names[axis], {count}, particles.u[axis],
                        species.mass * si::electron_mass * si::c);
        }
        describe_particles(momentum,
                           {.dimension = {1, 1, -1}, .time_offset_steps = half_a_step_old, .weighting_power = 1});

        describe_particles(store_reals(group, "weighting", {count}, particles.weight, units_.weight(deck_.dimensions)),
                           {.weighting_power = 1}, true);
        describe_particles(store<std::uint64_t>(group, "id", {count}, particles.id, 1), {});
        describe_particles(store_constant(group, "mass", count, species.mass, si::electron_mass),
                           {.dimension = {0, 1}, .weighting_power = 1});
        describe_particles(store_constant(group, "charge", count, species.charge, si::e),
                           {.dimension = {0, 0, 1, 1}, .weighting_power = 1});
        write_patch(group.create_group("particlePatches"), count);
    }

    /// One patch, which is the box.
    void write_patch(const Object& patches, std::uint64_t count) const {
        set_dimension(store<std::uint64_t>(patches, "numParticles", {1}, std::vector{count}, 1), {});
        set_dimension(store<std::uint64_t>(patches, "numParticlesOffset", {1}, std::vector<std::uint64_t>{0}, 1), {});
        const Object offset = patches.create_group("offset"), extent = patches.create_group("extent");
        for (int axis = 0; axis < deck_.dimensions; ++axis) {
            const double size = deck_.axes[axis].upper - deck_.axes[axis].lower;
            store<double>(offset, axis_names[axis], {1}, std::vector{corner_[axis]}, units_.length);
            store<double>(extent, axis_names[axis], {1}, std::vector{size}, units_.length);
        }
        set_dimension(offset, length);
        set_dimension(extent, length);
    }

    const Deck& deck_;
    const SnapshotData& snapshot_;
    const Compression& compression_;
    particles::Units units_;
    std::vector<double> corner_;  ///< the box's lower corner, which a moving window shifts
};

}  // namespace

void write_openpmd(const Object& file, const Deck& deck, const SnapshotData& snapshot, const Compression& compression) {
    Writer(deck, snapshot, compression).write(file);
}

}  // namespace trine::engine
