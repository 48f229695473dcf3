#include "engine/tokamak/records.h"

#include <algorithm>
#include <array>
#include <functional>

#include "foundation/error.h"
#include "particles/gyro/fit.h"

namespace trine::engine {
namespace {

using hdf5::Object, hdf5::Shape;
using Complex = std::complex<double>;

/// A unit, with its exponents of R0, v_th and B0.
struct Unit {
    const char* name;
    int length = 0, speed = 0, field = 0;
};

constexpr Unit pure{"1"}, radian{"rad"}, length{"R0", 1}, speed{"v_th", 0, 1}, duration{"R0/v_th", 1, -1};
constexpr Unit rate{"v_th/R0", -1, 1}, energy_per_mass{"v_th^2", 0, 2}, flux{"B0 R0^2", 2, 0, 1};

template <class Row>
struct Column {
    const char* name;
    double Row::*member;
    Unit unit;
};

constexpr std::array<Column<GyrokineticSample>, 4> sample_columns{{
    {"time", &GyrokineticSample::time, duration},
    {"log_energy", &GyrokineticSample::log_energy, pure},
    {"phase", &GyrokineticSample::phase, radian},
    {"zonal_flow", &GyrokineticSample::zonal_flow, pure},
}};

constexpr std::array<Column<OrbitPoint>, 7> orbit_columns{{
    {"time", &OrbitPoint::time, duration},
    {"R", &OrbitPoint::R, length},
    {"Z", &OrbitPoint::Z, length},
    {"phi", &OrbitPoint::phi, radian},
    {"parallel_speed", &OrbitPoint::parallel_speed, speed},
    {"energy", &OrbitPoint::energy, energy_per_mass},
    {"toroidal_momentum", &OrbitPoint::toroidal_momentum, flux},
}};

using Track = std::vector<OrbitPoint> Orbit::*;
constexpr std::array<std::pair<const char*, Track>, 2> tracks{
    {{"path", &Orbit::path}, {"punctures", &Orbit::punctures}}};

template <class T = double, class Row, class Pick>
std::vector<T> pick(const std::vector<Row>& rows, const Pick& part) {
    std::vector<T> values;
    values.reserve(rows.size());
    for (const Row& row : rows) values.push_back(std::invoke(part, row));
    return values;
}

class Writer {
public:
    Writer(const Object& parent, const std::string& name, const TokamakScales& scales)
        : group_(parent.create_group(name)), scales_(scales) {}

    [[nodiscard]] const Object& group() const { return group_; }

    void describe(const Object& object, const Unit& unit) const {
        object.set_attribute("units", unit.name);
        const double si = std::pow(scales_.metres, unit.length) * std::pow(scales_.thermal_speed, unit.speed) *
                          std::pow(scales_.tesla, unit.field);
        if (std::isnormal(si)) object.set_number("unitSI", si);
    }

    /// Without a shape, the dataset has one dimension.
    template <class T>
    void put(const char* name, const std::vector<T>& values, const Unit& unit = pure, const Shape& shape = {}) const {
        const Object dataset = group_.create_dataset<T>(name, shape.empty() ? Shape{values.size()} : shape);
        dataset.write(values);
        describe(dataset, unit);
    }

    /// The shape gains a last axis, of R and Z.
    void put_points(const char* name, const std::vector<PoloidalPoint>& points, Shape shape) const {
        std::vector<double> values;
        for (const PoloidalPoint& point : points) values.insert(values.end(), {point.R, point.Z});
        shape.push_back(2);
        put(name, values, length, shape);
    }

    /// As separate datasets, because XDMF has no complex numbers.
    void put_parts(const std::vector<Complex>& values, const Shape& shape = {}) const {
        put("real", pick(values, [](Complex z) { return z.real(); }), pure, shape);
        put("imag", pick(values, [](Complex z) { return z.imag(); }), pure, shape);
        put("abs", pick(values, [](Complex z) { return std::abs(z); }), pure, shape);
    }

    template <class Row, std::size_t count>
    void put_table(const std::vector<Row>& rows, const std::array<Column<Row>, count>& columns) const {
        for (const Column<Row>& column : columns) put(column.name, pick(rows, column.member), column.unit);
    }

private:
    Object group_;
    TokamakScales scales_;
};

template <class T = double>
std::vector<T> get(const Object& group, const char* name, std::optional<std::size_t> size = {}) {
    std::vector<T> values = group.open_dataset(name).read<T>();
    if (size && values.size() != *size)
        throw make_error("{} has {} values, and should have {}", name, values.size(), *size);
    return values;
}

std::vector<PoloidalPoint> get_points(const Object& group, const char* name) {
    const std::vector<double> values = get(group, name);
    if (values.empty()) throw make_error("{} is empty", name);
    std::vector<PoloidalPoint> points;
    for (std::size_t i = 0; i + 1 < values.size(); i += 2) points.push_back({values[i], values[i + 1]});
    return points;
}

std::vector<Complex> get_parts(const Object& group, std::size_t size) {
    const std::vector<double> real = get(group, "real", size), imag = get(group, "imag", size);
    std::vector<Complex> values;
    for (std::size_t i = 0; i < size; ++i) values.emplace_back(real[i], imag[i]);
    return values;
}

template <class Row, std::size_t count>
std::vector<Row> get_table(const Object& group, const std::array<Column<Row>, count>& columns, std::size_t size) {
    std::vector<Row> rows(size);
    for (const Column<Row>& column : columns) {
        const std::vector<double> values = get(group, column.name, size);
        for (std::size_t i = 0; i < size; ++i) rows[i].*column.member = values[i];
    }
    return rows;
}

void check_indices(const char* name, const std::vector<int>& indices, std::size_t count) {
    if (std::ranges::all_of(indices, [&](int index) { return index >= 0 && std::size_t(index) < count; })) return;
    throw make_error("{} has an index that is not below {}", name, count);
}

void write_section(const Object& parent, const CrossSection& section, const TokamakScales& scales) {
    const Writer out(parent, "section", scales);
    std::vector<PoloidalPoint> points;
    for (const auto& surface : section.surfaces) points.insert(points.end(), surface.begin(), surface.end());
    out.put_points("wall", section.wall, {section.wall.size()});
    out.put_points("surfaces", points, {section.surfaces.size(), section.surfaces.at(0).size()});
    out.put("radius", section.radii);
}

CrossSection read_section(const Object& parent) {
    const Object group = parent.open_group("section");
    const std::vector<PoloidalPoint> points = get_points(group, "surfaces");
    CrossSection section{get_points(group, "wall"), get(group, "radius")};
    for (std::size_t i = 0; i < section.radii.size(); ++i) {
        const std::size_t each = points.size() / section.radii.size();
        section.surfaces.emplace_back(points.data() + i * each, points.data() + (i + 1) * each);
    }
    return section;
}

}  // namespace

void write_record(const Object& group, const MeshRecord& record, const TokamakScales& scales) {
    const TriangleMesh& mesh = record.mesh;
    const std::size_t each = mesh.nodes_per_triangle;
    const Writer out(group, "mesh", scales);
    out.put_points("nodes", mesh.nodes, {mesh.nodes.size()});
    out.put("triangles", mesh.triangles, pure, {mesh.triangles.size() / each, each});
    write_section(group, record.section, scales);
}

MeshRecord read_mesh(const Object& group) {
    const Object in = group.open_group("mesh");
    const int each = int(in.open_dataset("triangles").shape().at(1));
    if (each != 3 && each != 6) throw make_error("its triangles have {} nodes, and should have 3 or 6", each);
    TriangleMesh mesh{get_points(in, "nodes"), each, get<int>(in, "triangles")};
    check_indices("triangles", mesh.triangles, mesh.nodes.size());
    return {std::move(mesh), read_section(group)};
}

void write_record(const Object& group, const PotentialRecord& record, const TokamakScales& scales) {
    const Writer potential(group, "potential", scales), out(group, "harmonics", scales);
    potential.put_parts(record.values);
    potential.group().set_number("step", record.at.step);
    for (const auto& column : sample_columns) potential.group().set_number(column.name, record.at.*column.member);

    const PoloidalHarmonics& harmonics = record.harmonics;
    out.put("m", harmonics.m);
    out.put("radius", harmonics.radius);
    out.put("q", harmonics.q);
    out.put_parts(harmonics.values, {harmonics.m.size(), harmonics.radius.size()});
}

PotentialRecord read_potential(const Object& group, const TriangleMesh& mesh) {
    const Object potential = group.open_group("potential"), in = group.open_group("harmonics");
    PotentialRecord record{{.step = std::llround(potential.attribute("step", 1)[0])},
                           get_parts(potential, mesh.nodes.size()),
                           {get<int>(in, "m"), get(in, "radius")}};
    for (const auto& column : sample_columns) record.at.*column.member = potential.attribute(column.name, 1)[0];
    PoloidalHarmonics& harmonics = record.harmonics;
    harmonics.q = get(in, "q", harmonics.radius.size());
    harmonics.values = get_parts(in, harmonics.m.size() * harmonics.radius.size());
    return record;
}

void write_record(const Object& group, const ModeRecord& record, const TokamakScales& scales) {
    group.set_attribute("n", record.n);
    const Writer history(group, "history", scales), out(group, "fit", scales);
    history.put("step", pick<std::int64_t>(record.history, &GyrokineticSample::step));
    history.put_table(record.history, sample_columns);

    const GyrokineticFit& fit = record.fit;
    out.describe(out.group(), rate);
    out.group().set_number("growth_rate", fit.growth_rate);
    out.group().set_number("growth_rate_error", fit.growth_rate_error);
    out.group().set_number("frequency", fit.frequency);
    out.group().set_number("frequency_error", fit.frequency_error);
    if (fit.residual_flow) out.group().set_number("residual_flow", *fit.residual_flow);
    out.group().set_attribute("warning", fit.warning);
}

ModeRecord read_mode(const Object& group) {
    const Object in = group.open_group("history");
    const std::vector<std::int64_t> steps = get<std::int64_t>(in, "step");
    if (steps.empty()) throw make_error("it has no steps");
    ModeRecord record{int(group.attribute("n", 1)[0]), get_table(in, sample_columns, steps.size())};
    for (std::size_t i = 0; i < steps.size(); ++i) record.history[i].step = steps[i];
    record.fit = tokamak::fit_history(record.history, record.n);
    return record;
}

void write_record(const Object& group, const OrbitsRecord& record, const TokamakScales& scales) {
    for (const auto& [name, track] : tracks) {
        std::vector<OrbitPoint> points;
        std::vector<int> owners;
        for (int i = 0; i < std::ssize(record.orbits); ++i) {
            const std::vector<OrbitPoint>& own = record.orbits[i].*track;
            points.insert(points.end(), own.begin(), own.end());
            owners.resize(points.size(), i);
        }
        const Writer out(group, name, scales);
        out.put("orbit", owners);
        out.put_table(points, orbit_columns);
    }
    const Writer out(group, "orbits", scales);
    out.put("lost", pick<std::uint8_t>(record.orbits, &Orbit::lost));
    out.put("energy_drift", record.energy_drift);
    out.put("momentum_drift", record.momentum_drift);
    write_section(group, record.section, scales);
}

OrbitsRecord read_orbits(const Object& group) {
    const Object each = group.open_group("orbits");
    OrbitsRecord record{.section = read_section(group)};
    for (const std::uint8_t lost : get<std::uint8_t>(each, "lost")) record.orbits.push_back({.lost = lost != 0});
    record.energy_drift = get(each, "energy_drift", record.orbits.size());
    record.momentum_drift = get(each, "momentum_drift", record.orbits.size());
    for (const auto& [name, track] : tracks) {
        const Object in = group.open_group(name);
        const std::vector<int> owners = get<int>(in, "orbit");
        check_indices("orbit", owners, record.orbits.size());
        const std::vector<OrbitPoint> points = get_table(in, orbit_columns, owners.size());
        for (std::size_t i = 0; i < points.size(); ++i) (record.orbits[owners[i]].*track).push_back(points[i]);
    }
    return record;
}

}  // namespace trine::engine
