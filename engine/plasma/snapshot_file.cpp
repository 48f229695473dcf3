#include "engine/plasma/snapshot_file.h"

#include "engine/output/provenance.h"
#include "engine/plasma/names.h"

#include "foundation/assert.h"

namespace trine::engine {
namespace {

constexpr std::size_t particles_at_once = 1 << 18;

hdf5::Object open_iteration(const PlasmaReader& run, std::uint64_t step) {
    return run.stored().read_file(snapshot_files.name(step), [&](const hdf5::Object& file) {
        return file.open_group(fmt::format("data/{}", step));
    });
}

SnapshotFile::Field read_field(const hdf5::Object& mesh, const hdf5::Object& dataset, std::size_t dimensions,
                               const Plane& plane) {
    hdf5::Shape shape = dataset.shape();
    if (shape.size() != dimensions || std::ranges::min(shape) == 0) throw make_error("a field has the wrong shape");
    const std::vector<double> spacing = mesh.attribute("gridSpacing", dimensions);
    const std::vector<double> corner = mesh.attribute("gridGlobalOffset", dimensions);
    std::vector<double> start = dataset.attribute("position", dimensions);  // in cells

    SnapshotFile::Field field;
    if (dimensions == 3 && plane.across == 2) {
        const std::size_t row = plane.index_among(shape[0]);
        dataset.verify();
        field.values = dataset.read_rows<double>(row, shape[0] = 1);
        start[0] += double(row);
    } else {
        field.values = dataset.read<double>();
    }
    for (std::size_t i = dimensions; i-- > 0;) {
        if (!(spacing[i] > 0) || !std::isfinite(corner[i] + start[i] * spacing[i]))
            throw make_error("a field has an impossible grid");
        field.points.push_back(int(shape[i]));
        field.first.push_back(corner[i] + start[i] * spacing[i]);
        field.spacing.push_back(spacing[i]);
        field.corner.push_back(corner[i]);
    }
    cut(field, plane);
    return field;
}

}  // namespace

void cut(PlasmaField& field, const Plane& plane) {
    if (field.points.size() < 3) return;
    TRINE_ASSERT(plane.across >= 0 && plane.across < 3);
    const std::size_t points = field.points[plane.across], kept = plane.index_among(points);
    std::size_t stride = 1;
    for (int axis = 0; axis < plane.across; ++axis) stride *= field.points[axis];
    std::vector<double> values;
    for (std::size_t first = kept * stride; first < field.values.size(); first += points * stride)
        std::ranges::copy(std::span(field.values).subspan(first, stride), std::back_inserter(values));
    field.values = std::move(values);
    field.points[plane.across] = 1;
    field.first[plane.across] += double(kept) * field.spacing[plane.across];
}

SnapshotFile::SnapshotFile(const PlasmaReader& run, std::uint64_t step)
    : path_(run.folder() / snapshot_files.name(step)), layout_(run.layout()), iteration_(open_iteration(run, step)) {}

SnapshotFile::Field SnapshotFile::field(const std::string& component, const Plane& plane) const {
    return reading(path_, [&] {
        const auto histogram = layout_.histograms.find(component);
        if (histogram != layout_.histograms.end()) {
            const hdf5::Object dataset = iteration_.open_dataset("histograms/" + component);
            return read_field(dataset, dataset, histogram->second.size(), plane);
        }
        if (is_scalar_field(component)) {
            const hdf5::Object dataset = iteration_.open_dataset("meshes/" + component);
            return read_field(dataset, dataset, layout_.cells.size(), plane);
        }
        const hdf5::Object mesh = iteration_.open_group("meshes/" + component.substr(0, component.size() - 1));
        return read_field(mesh, mesh.open_dataset({component.back()}), layout_.cells.size(), plane);
    });
}

std::int64_t SnapshotFile::count(const std::string& species) const {
    return reading(path_, [&] {
        return std::int64_t(iteration_.open_dataset(fmt::format("particles/{}/id", species)).shape().at(0));
    });
}

std::array<double, 2> SnapshotFile::ends(const std::string& species, int axis) const {
    return reading(path_, [&] {
        const auto read = [&](const char* record) {
            const std::string name =
                fmt::format("particles/{}/particlePatches/{}/{}", species, record, axis_names[axis]);
            return iteration_.open_dataset(name).read<double>().at(0);
        };
        const double lower = read("offset"), upper = lower + read("extent");
        if (!(upper > lower) || !std::isfinite(upper - lower)) throw make_error("its box is impossible");
        return std::array{lower, upper};
    });
}

void SnapshotFile::read_particles(const std::string& species, const std::vector<std::string>& datasets,
                                  const std::function<void(const std::vector<std::vector<double>>&)>& visit) const {
    const std::size_t all = count(species);
    reading(path_, [&] {
        const hdf5::Object group = iteration_.open_group("particles/" + species);
        std::vector<std::vector<double>> values(datasets.size());
        for (const std::string& name : datasets) group.open_dataset(name).verify();
        for (std::size_t first = 0; first < all; first += particles_at_once) {
            for (std::size_t i = 0; i < datasets.size(); ++i) {
                const hdf5::Object dataset = group.open_dataset(datasets[i]);
                if (dataset.shape() != hdf5::Shape{all}) throw make_error("{} has the wrong shape", datasets[i]);
                values[i] = dataset.read_rows<double>(first, std::min(particles_at_once, all - first));
            }
            visit(values);
        }
    });
}

}  // namespace trine::engine
