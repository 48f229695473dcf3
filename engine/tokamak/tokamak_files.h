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

/// Whether a run could give this name to a file at the top of its folder.
inline bool is_tokamak_data(const std::filesystem::path& file) {
    const std::string name = file.filename();
    if (name == provenance_file_of(spectrum_file)) return true;
    if (!name.starts_with('n')) return name == mesh_file || name == spectrum_file || name == orbits_file;
    const int n = int(std::strtol(name.c_str() + 1, nullptr, 10));
    return name == mode_file(n) || name == xdmf_file(n) || snapshot_step(n, name);
}

inline std::vector<std::filesystem::path> tokamak_data_files(const std::filesystem::path& run) {
    std::vector<std::filesystem::path> names;
    for (const std::filesystem::path& file : std::filesystem::directory_iterator(run)) {
        if (is_tokamak_data(file)) names.push_back(file.filename());
    }
    return names;
}

inline const RunFormat tokamak_format{.name = "trine-tokamak-run",
                                      .version = 1,
                                      .manifest = "trine/tokamak.json",
                                      .summary = "trine/summary.json",
                                      .data_files = tokamak_data_files,
                                      .input_copies = {deck_file, equilibrium_copy},
                                      .ignored_settings = {"deck", "equilibrium", "model"}};

}  // namespace trine::engine
