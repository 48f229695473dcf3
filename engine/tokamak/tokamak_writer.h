// A tokamak, stepped into a run folder.
#pragma once

#include "engine/output/tokamak_files.h"
#include "engine/tokamak/text_files.h"
#include "particles/gyro/simulation.h"

namespace trine::engine {

/// The deck, with every default resolved.
Json settings_of(const tokamak::Deck& deck);
/// A row of the spectrum.
Json describe(const ModeRecord& mode);
/// How many were lost, and the largest drifts.
Json describe(const OrbitsRecord& record);

/// Of each toroidal number, with its last step.
std::int64_t count_potentials(const tokamak::Deck& deck);

MeshRecord mesh_of(const tokamak::Deck& deck, const tokamak::Simulation& simulation);
PotentialRecord potential_of(const tokamak::Simulation& simulation);
OrbitsRecord record_of(const tokamak::Deck& deck, std::vector<Orbit> orbits);

/// Marks an HDF5 file as one of ours.
void stamp(const hdf5::Object& file);

class TokamakWriter {
public:
    /// Claims the folder, and writes the manifest and copies of the input. The deck must outlive this.
    TokamakWriter(std::filesystem::path folder, const tokamak::Deck& deck, const DeviceInfo& device,
                  const std::vector<std::string>& warnings, bool overwrite);

    /// Takes the deck's steps, and tells `go_on` how many are done, several times a second. If that returns false, the
    /// mode is saved as it is then.
    const ModeRecord& record(tokamak::Simulation& simulation, int n, const std::function<bool(std::int64_t)>& go_on);
    /// The parts of `record`, for a caller that takes the steps.
    void save_potential(const tokamak::Simulation& simulation, int n);
    const ModeRecord& save_mode(const tokamak::Simulation& simulation, int n);

    [[nodiscard]] const std::vector<ModeRecord>& modes() const { return modes_; }
    /// Of the modes so far, if there are any.
    void save_spectrum();

    OrbitsRecord save_orbits(std::vector<Orbit> orbits);

    /// The summary marks the run as complete.
    void finish(const Json& summary);
    [[nodiscard]] std::uintmax_t bytes() const { return bytes_; }

private:
    template <class... Records>
    void save(const std::string& name, const Records&... records);
    void save_mesh_once(const tokamak::Simulation& simulation);
    void save_text(const std::string& name, std::string_view text);

    std::filesystem::path folder_;
    const tokamak::Deck& deck_;
    std::string equilibrium_;  ///< read before the claim, so that a failure keeps an earlier run
    RunClaim claim_;
    std::vector<ModeRecord> modes_;
    std::vector<XdmfFrame> frames_;  ///< of the mode that is not yet saved
    std::uintmax_t bytes_ = 0;
};

}  // namespace trine::engine
