#include "engine/tokamak/tokamak_reader.h"

#include "engine/output/compression.h"
#include "engine/output/export.h"
#include "engine/output/json.h"
#include "engine/output/provenance.h"
#include "engine/tokamak/text_files.h"

namespace trine::engine {

namespace fs = std::filesystem;

namespace {

template <class Read>
auto read_file(const fs::path& file, const Read& read) {
    return reading(file, [&] { return read(open_versioned(file, tokamak_format.version)); });
}

PotentialRecord potential_in(const fs::path& path, const TriangleMesh& mesh) {
    return read_file(path, [&](const hdf5::Object& file) { return read_potential(file, mesh); });
}

double number_or_zero(const Json& value) { return value.is_null() ? 0 : value.get<double>(); }

}  // namespace

TokamakReader::TokamakReader(fs::path folder)
    : folder_(std::move(folder)), manifest_(read_manifest(folder_, tokamak_format)) {
    numbers_ = reading(folder_ / tokamak_format.manifest, [&] {
        const Json& settings = manifest_.at("settings");
        name_ = fs::path(settings.at("deck").get<std::string>()).stem();
        scales_ = {number_or_zero(settings.at("R0")), number_or_zero(settings.at("v_th")),
                   number_or_zero(settings.at("B0"))};
        return read_counts<int>(settings.value("toroidal_numbers", Json::array()));
    });
    // The summary is written last, so if it exists, every other file exists too.
    summary_ = read_summary(folder_, tokamak_format);
    const auto is_due = [&](const std::string& name) { return summary_ || fs::exists(folder_ / name); };
    for (const int n : numbers_) {
        if (is_due(mode_file(n))) modes_.push_back(read_file(folder_ / mode_file(n), read_mode));
    }
    has_orbits_ = numbers_.empty() && is_due(orbits_file);
}

std::vector<std::int64_t> TokamakReader::potentials(const ModeRecord& mode) const {
    std::vector<std::int64_t> steps = snapshots(mode.n);
    // A run that was resumed, and then killed, has snapshots that are newer than the mode's file.
    std::erase_if(steps, [&](std::int64_t step) { return step >= mode.history.back().step; });
    steps.push_back(mode.history.back().step);
    return steps;
}

std::vector<std::int64_t> TokamakReader::snapshots(int n) const { return snapshots_in(folder_, n); }

MeshRecord TokamakReader::mesh() const { return read_file(folder_ / mesh_file, read_mesh); }

PotentialRecord TokamakReader::potential(const ModeRecord& mode, std::int64_t step, const TriangleMesh& mesh) const {
    if (step != mode.history.back().step) return snapshot(mode.n, step, mesh);
    return potential_in(folder_ / mode_file(mode.n), mesh);
}

PotentialRecord TokamakReader::snapshot(int n, std::int64_t step, const TriangleMesh& mesh) const {
    return potential_in(folder_ / snapshot_file(n, step), mesh);
}

OrbitsRecord TokamakReader::orbits() const { return read_file(folder_ / orbits_file, read_orbits); }

void TokamakReader::export_hdf5(const fs::path& path) const {
    hdf5::Object file = hdf5::Object::create_file(path, storage_of(manifest_));
    write_provenance(file, manifest_);
    file.set_attribute("complete", std::int64_t(summary_.has_value()));
    if (has_orbits_) {
        write_record(file, orbits(), scales_);
    } else {
        const MeshRecord shared = mesh();
        write_record(file, shared, scales_);
        for (const ModeRecord& mode : modes_) {
            const hdf5::Object group = file.create_group(fs::path(mode_file(mode.n)).stem());
            write_record(group, mode, scales_);
            write_record(group, potential(mode, mode.history.back().step, shared.mesh), scales_);
        }
    }
    file.close();
}

void TokamakReader::export_to(const fs::path& file) const {
    const ExportFormat format = export_format(file);
    if (is_tokamak_data(file) && fs::equivalent(fs::absolute(file).parent_path(), folder_))
        throw name_belongs_to_run(file);
    if (!has_orbits_ && modes_.empty()) throw input_error("{} has nothing to export yet", folder_.string());
    if (format == ExportFormat::hdf5)
        return publish(file, [this](const fs::path& temporary) { export_hdf5(temporary); });
    publish_table(file, manifest_, has_orbits_ ? paths_csv(orbits().orbits) : history_csv(modes_));
}

}  // namespace trine::engine
