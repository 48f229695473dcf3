#include "engine/tokamak/tokamak_reader.h"

#include "engine/output/export.h"
#include "engine/output/json.h"
#include "engine/output/provenance.h"
#include "engine/tokamak/text_files.h"

namespace trine::engine {

namespace fs = std::filesystem;

namespace {

PotentialRecord potential_in(const StoredRun& run, const fs::path& name, const TriangleMesh& mesh) {
    return run.read_file(name, [&](const hdf5::Object& file) { return read_potential(file, mesh); });
}

double number_or_zero(const Json& value) { return value.is_null() ? 0 : value.get<double>(); }

}  // namespace

TokamakReader::TokamakReader(fs::path folder) : run_(std::move(folder), tokamak_format) {
    numbers_ = run_.read_manifest([&](const Json& manifest) {
        const Json& settings = manifest.at("settings");
        name_ = fs::path(settings.at("deck").get<std::string>()).stem();
        scales_ = {number_or_zero(settings.at("R0")), number_or_zero(settings.at("v_th")),
                   number_or_zero(settings.at("B0"))};
        return read_counts<int>(settings.value("toroidal_numbers", Json::array()));
    });
    // The summary is written last, so if it exists, every other file exists too.
    summary_ = run_.read_summary();
    const auto is_due = [&](const std::string& name) { return summary_ || fs::exists(run_.folder() / name); };
    for (const int n : numbers_) {
        if (is_due(mode_file(n))) modes_.push_back(run_.read_file(mode_file(n), read_mode));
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

std::vector<std::int64_t> TokamakReader::snapshots(int n) const { return snapshots_in(run_.folder(), n); }

MeshRecord TokamakReader::mesh() const { return run_.read_file(mesh_file, read_mesh); }

PotentialRecord TokamakReader::potential(const ModeRecord& mode, std::int64_t step, const TriangleMesh& mesh) const {
    if (step != mode.history.back().step) return snapshot(mode.n, step, mesh);
    return potential_in(run_, mode_file(mode.n), mesh);
}

PotentialRecord TokamakReader::snapshot(int n, std::int64_t step, const TriangleMesh& mesh) const {
    return potential_in(run_, snapshot_file(n, step), mesh);
}

OrbitsRecord TokamakReader::orbits() const { return run_.read_file(orbits_file, read_orbits); }

void TokamakReader::export_hdf5(const hdf5::Object& file) const {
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
}

void TokamakReader::export_to(const fs::path& file) const {
    if (!has_orbits_ && modes_.empty()) throw input_error("{} has nothing to export yet", folder().string());
    const auto write_csv = [this](const Descriptor& table) {
        table.append(has_orbits_ ? paths_csv(orbits().orbits) : history_csv(modes_));
    };
    publish_export(run_, summary_.has_value(), file, {std::bind_front(&TokamakReader::export_hdf5, this), write_csv});
}

}  // namespace trine::engine
