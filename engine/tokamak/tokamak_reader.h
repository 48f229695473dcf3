// Reads a tokamak's run, which may be in progress, or have been killed.
#pragma once

#include "engine/output/stored_run.h"
#include "engine/tokamak/records.h"
#include "engine/tokamak/tokamak_files.h"

namespace trine::engine {

/// The run as it was when this was constructed. Every call throws InputError, naming the file, if one is missing or
/// damaged.
class TokamakReader {
public:
    explicit TokamakReader(std::filesystem::path folder);

    [[nodiscard]] const std::filesystem::path& folder() const { return run_.folder(); }
    [[nodiscard]] const Json& manifest() const { return run_.manifest(); }
    [[nodiscard]] const StoredRun& stored() const { return run_; }
    /// The deck's file name, without its folder or extension.
    [[nodiscard]] const std::string& name() const { return name_; }
    /// Only a complete run has one.
    [[nodiscard]] const std::optional<Json>& summary() const { return summary_; }

    /// The modes that have been saved, in the deck's order.
    [[nodiscard]] const std::vector<ModeRecord>& modes() const { return modes_; }
    /// The steps at which the mode has a potential, in order. Users may delete snapshots to make room.
    [[nodiscard]] std::vector<std::int64_t> potentials(const ModeRecord& mode) const;
    /// All the deck's toroidal numbers, and the snapshots of one whose mode may not be saved yet.
    [[nodiscard]] const std::vector<int>& toroidal_numbers() const { return numbers_; }
    [[nodiscard]] std::vector<std::int64_t> snapshots(int n) const;
    [[nodiscard]] PotentialRecord snapshot(int n, std::int64_t step, const TriangleMesh& mesh) const;
    [[nodiscard]] MeshRecord mesh() const;
    [[nodiscard]] PotentialRecord potential(const ModeRecord& mode, std::int64_t step, const TriangleMesh& mesh) const;

    /// Whether orbits have been saved.
    [[nodiscard]] bool has_orbits() const { return has_orbits_; }
    [[nodiscard]] OrbitsRecord orbits() const;

    /// Writes HDF5 or CSV, according to the extension. An existing file is replaced atomically.
    void export_to(const std::filesystem::path& file) const;

private:
    void export_hdf5(const hdf5::Object& file) const;

    StoredRun run_;
    std::string name_;
    TokamakScales scales_;
    std::optional<Json> summary_;
    std::vector<int> numbers_;
    std::vector<ModeRecord> modes_;
    bool has_orbits_ = false;
};

}  // namespace trine::engine
