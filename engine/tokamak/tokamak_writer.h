// Writes a tokamak's run.
#pragma once

#include "engine/output/output_folder.h"
#include "engine/tokamak/description.h"
#include "engine/tokamak/text_files.h"
#include "engine/tokamak/tokamak_files.h"

namespace trine::engine {

MeshRecord mesh_of(const tokamak::Deck& deck, const tokamak::Simulation& simulation);
PotentialRecord potential_of(const tokamak::Simulation& simulation);
OrbitsRecord record_of(const tokamak::Deck& deck, std::vector<Orbit> orbits);

class TokamakWriter {
public:
    /// Claims the folder, and writes the manifest and copies of the input. The deck must outlive this.
    TokamakWriter(const RunTarget& target, const tokamak::Deck& deck, const DeviceInfo& device,
                  const std::vector<std::string>& warnings, int ranks = 1);

    [[nodiscard]] RunClaim& claim() { return claim_; }
    [[nodiscard]] const tokamak::Deck& deck() const { return deck_; }

    /// Unless the folder has it.
    void save_potential(const tokamak::Simulation& simulation, int n);
    /// It leaves a file that has more steps.
    const ModeRecord& save_mode(const tokamak::Simulation& simulation, int n);
    /// Adds the mode to its own, and returns true, if an earlier process took all its steps.
    bool adopt_mode(int n);
    /// Goes on from an earlier process's files of the mode. It sets aside those from that step on, unless they would
    /// repeat.
    void take_up(int n, std::int64_t first_step);
    /// A run that resumes calls it once it is sure to go on.
    void save_inputs();

    [[nodiscard]] const std::vector<ModeRecord>& modes() const { return modes_; }
    /// Of the modes that have files, if there are any.
    void save_spectrum();

    OrbitsRecord save_orbits(std::vector<Orbit> orbits);

    /// The summary marks the run as complete.
    void finish(const Json& summary);

private:
    template <class... Records>
    void save(const std::string& name, const Records&... records);
    void save_mesh_once(const tokamak::Simulation& simulation);
    [[nodiscard]] std::optional<ModeRecord> saved_mode(int n) const;
    [[nodiscard]] PotentialRecord stored_potential(const tokamak::Simulation& simulation) const;
    const ModeRecord& add_mode(ModeRecord mode, const TriangleMesh& mesh);

    const tokamak::Deck& deck_;
    std::string equilibrium_;  ///< read before the claim, so that a failure keeps an earlier run
    RunClaim claim_;
    std::vector<ModeRecord> modes_;
};

}  // namespace trine::engine
