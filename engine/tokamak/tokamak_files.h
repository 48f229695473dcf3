// The files of a tokamak's run. Their paths are relative to its folder.
#pragma once

#include "engine/output/provenance.h"

namespace trine::engine {

inline constexpr const char* equilibrium_copy = "trine/equilibrium.geqdsk";
inline constexpr const char *mesh_file = "mesh.h5", *spectrum_file = "spectrum.csv", *orbits_file = "orbits.h5";

inline std::string mode_file(int n) { return fmt::format("n{}.h5", n); }
inline std::string xdmf_file(int n) { return fmt::format("n{}.xdmf", n); }
inline std::string snapshot_prefix(int n) { return fmt::format("n{}_", n); }
inline std::string snapshot_file(int n, std::int64_t step) {
    return fmt::format("{}{:06}.h5", snapshot_prefix(n), step);
}

/// The step, if the name is that of one of this toroidal number's snapshots.
inline std::optional<std::int64_t> snapshot_step(int n, const std::string& name) {
    if (!name.starts_with(snapshot_prefix(n))) return {};
    const std::int64_t step = std::strtoll(name.c_str() + snapshot_prefix(n).size(), nullptr, 10);
    return name == snapshot_file(n, step) ? std::optional(step) : std::nullopt;
}

/// The steps of that toroidal number's snapshots, in rising order.
inline std::vector<std::int64_t> snapshots_in(const std::filesystem::path& run, int n) {
    std::vector<std::int64_t> steps;
    for (const std::filesystem::path& file : std::filesystem::directory_iterator(run)) {
        if (const auto step = snapshot_step(n, file.filename())) steps.push_back(*step);
    }
    std::ranges::sort(steps);
    return steps;
}

/// The checkpoints of a mode are named like its snapshots, with more digits.
inline bool is_tokamak_data(const std::filesystem::path& file) {
    const std::string name = file.filename();
    const int n = name.starts_with('n') ? int(std::strtol(name.c_str() + 1, nullptr, 10)) : 0;
    if (file.has_parent_path()) return checkpoint_step(file) && name.starts_with(snapshot_prefix(n));
    if (name == provenance_file_of(spectrum_file)) return true;
    if (!name.starts_with('n')) return name == mesh_file || name == spectrum_file || name == orbits_file;
    return name == mode_file(n) || name == xdmf_file(n) || snapshot_step(n, name);
}

inline const RunFormat tokamak_format{.name = "trine-tokamak-run",
                                      .version = 2,
                                      .manifest = "trine/tokamak.json",
                                      .summary = "trine/summary.json",
                                      .is_data = is_tokamak_data,
                                      .input_copies = {deck_file, equilibrium_copy},
                                      .path_settings = {"deck", "equilibrium"},
                                      .file_keys = {{"equilibrium.file", equilibrium_copy}},
                                      .ignored_settings = {"model"}};

}  // namespace trine::engine
