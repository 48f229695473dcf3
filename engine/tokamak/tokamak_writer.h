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

/// What a run is made from.
struct TokamakInputs {
    /// Reads the equilibrium's file now, so that a failure comes before an earlier run is overwritten.
    TokamakInputs(std::shared_ptr<const tokamak::Deck> given_deck, std::vector<std::string> given_warnings);

    [[nodiscard]] Json manifest(const DeviceInfo& device, int ranks = 1) const;
    [[nodiscard]] KeptInputs kept() const;

    std::shared_ptr<const tokamak::Deck> deck;
    std::vector<std::string> warnings;
    std::string equilibrium_text;  ///< of the G-EQDSK file; empty for an analytic equilibrium
};

/// A tokamak's files are few and small, so they are written on the caller's thread.
class TokamakWriter {
public:
    /// Both must outlive the calls to this object.
    TokamakWriter(OutputFolder& output, const TokamakInputs& inputs) : output_(output), deck_(*inputs.deck) {}

    [[nodiscard]] OutputFolder& output() { return output_; }
    [[nodiscard]] const tokamak::Deck& deck() const { return deck_; }

    /// A snapshot of the current step, unless the folder has it.
    void save_potential(const tokamak::Simulation& simulation, int n);
    /// Adds the mode to `modes`, and writes its file, unless the folder has one with more steps.
    const ModeRecord& save_mode(const tokamak::Simulation& simulation, int n);
    /// If an earlier process took all the steps of that mode, adds it to `modes` and returns true.
    bool adopt_finished_mode(int n);
    /// Reads the mode's file, if the folder has one.
    [[nodiscard]] std::optional<ModeRecord> saved_mode(int n) const;
    [[nodiscard]] const std::vector<ModeRecord>& modes() const { return modes_; }
    /// Writes a row for each mode that has a file, if there is any.
    void save_spectrum();

    OrbitsRecord save_orbits(std::vector<Orbit> orbits);

private:
    template <class... Records>
    void save(const std::string& name, const Records&... records);
    void save_mesh_once(const tokamak::Simulation& simulation);
    [[nodiscard]] PotentialRecord stored_potential(const tokamak::Simulation& simulation) const;
    const ModeRecord& add_mode(ModeRecord mode, const TriangleMesh& mesh);

    OutputFolder& output_;
    const tokamak::Deck& deck_;
    std::vector<ModeRecord> modes_;
};

}  // namespace trine::engine
