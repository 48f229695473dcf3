#include "engine/tokamak/tokamak_writer.h"

#include <fstream>
#include <numbers>

#include "engine/output/json.h"
#include "engine/output/provenance.h"

namespace trine::engine {
namespace {

namespace fs = std::filesystem;
using tokamak::Deck;

std::string contents_of(const fs::path& file) {
    if (file.empty()) return "";
    std::ifstream stream(file, std::ios::binary);
    if (!stream) throw input_error("cannot read {} again, to copy it into the run", file.string());
    return {std::istreambuf_iterator<char>(stream), {}};
}

CrossSection section_of(const Deck& deck, std::vector<double> radii) {
    constexpr int points = 256;
    CrossSection section{deck.equilibrium().wall, std::move(radii)};
    for (const double radius : section.radii) {
        std::vector<PoloidalPoint>& surface = section.surfaces.emplace_back();
        for (int i = 0; i < points; ++i)
            surface.push_back(deck.surfaces->point(radius, 2 * std::numbers::pi * i / points));
    }
    return section;
}

double largest_change(const Orbit& orbit, double OrbitPoint::*invariant) {
    double largest = 0;
    for (const auto* points : {&orbit.path, &orbit.punctures}) {
        for (const OrbitPoint& point : *points)
            largest = std::max(largest, std::abs(point.*invariant - orbit.path.at(0).*invariant));
    }
    return largest;
}

}  // namespace

MeshRecord mesh_of(const Deck& deck, const tokamak::Simulation& simulation) {
    return {simulation.mesh(), section_of(deck, {deck.gyrokinetic->mesh.inner, deck.gyrokinetic->mesh.outer})};
}

PotentialRecord potential_of(const tokamak::Simulation& simulation) {
    return {simulation.history().back(), simulation.potential(), simulation.harmonics()};
}

OrbitsRecord record_of(const Deck& deck, std::vector<Orbit> orbits) {
    OrbitsRecord record{.orbits = std::move(orbits), .section = section_of(deck, {0.2, 0.4, 0.6, 0.8, 0.95})};
    for (const Orbit& orbit : record.orbits) {
        const double energy = orbit.path.at(0).energy, edge_flux = std::abs(deck.equilibrium().edge_flux);
        record.energy_drift.push_back(energy > 0 ? largest_change(orbit, &OrbitPoint::energy) / energy : 0);
        record.momentum_drift.push_back(largest_change(orbit, &OrbitPoint::toroidal_momentum) / edge_flux);
    }
    return record;
}

TokamakInputs::TokamakInputs(std::shared_ptr<const Deck> given_deck, std::vector<std::string> given_warnings)
    : deck(std::move(given_deck)),
      warnings(std::move(given_warnings)),
      equilibrium_text(contents_of(deck->equilibrium_file)) {}

Json TokamakInputs::manifest(const DeviceInfo& device, int ranks) const {
    // The buffers of orbits are sized for the number of steps, so their length counts as an input, and cannot change.
    Json inputs = deck->gyrokinetic ? values_of(deck->text, deck->settings, {"time.steps", "time.end"})
                                    : values_of(deck->text, deck->settings, {});
    if (!equilibrium_text.empty()) inputs["equilibrium"]["file"] = Checksum().add(equilibrium_text).text();
    Json json = {{"settings", engine::settings_of(*deck)}, {"warnings", warnings}, {"inputs", inputs}};
    json["settings"].update(engine::settings_of(device));
    json["settings"]["ranks"] = ranks;
    return json;
}

KeptInputs TokamakInputs::kept() const {
    KeptInputs kept{.texts = {{deck_file, naming_copies(deck->text, tokamak_format)}}};
    if (!equilibrium_text.empty()) kept.texts[equilibrium_copy] = equilibrium_text;
    return kept;
}

template <class... Records>
void TokamakWriter::save(const std::string& name, const Records&... records) {
    const TokamakScales scales{deck_.equilibrium().metres, deck_.thermal_speed, deck_.equilibrium().tesla};
    output_.save(name, [&](const hdf5::Object& file) { (write_record(file, records, scales), ...); });
}

void TokamakWriter::save_mesh_once(const tokamak::Simulation& simulation) {
    if (!fs::exists(output_.folder() / mesh_file)) save(mesh_file, mesh_of(deck_, simulation));
}

// The real and imaginary parts each get half the error bound, so that the magnitude stays within it too.
PotentialRecord TokamakWriter::stored_potential(const tokamak::Simulation& simulation) const {
    PotentialRecord record = potential_of(simulation);
    const std::span parts(reinterpret_cast<double*>(record.values.data()), 2 * record.values.size());
    quantise(parts, output_.target().compression.bound_for(parts) / 2);
    return record;
}

void TokamakWriter::save_potential(const tokamak::Simulation& simulation, int n) {
    save_mesh_once(simulation);
    const std::string name = snapshot_file(n, simulation.steps());
    if (!fs::exists(output_.folder() / name)) save(name, stored_potential(simulation));
}

const ModeRecord& TokamakWriter::save_mode(const tokamak::Simulation& simulation, int n) {
    save_mesh_once(simulation);
    ModeRecord mode{n, simulation.history(), simulation.fit()};
    if (const auto saved = saved_mode(n); saved && saved->history.size() > mode.history.size())
        return modes_.emplace_back(std::move(mode));
    save(mode_file(n), mode, stored_potential(simulation));
    return add_mode(std::move(mode), simulation.mesh());
}

std::optional<ModeRecord> TokamakWriter::saved_mode(int n) const {
    if (!fs::exists(output_.folder() / mode_file(n))) return {};
    return output_.stored().read_file(mode_file(n), read_mode);
}

bool TokamakWriter::adopt_finished_mode(int n) {
    std::optional<ModeRecord> mode = saved_mode(n);
    if (!mode || mode->history.back().step != deck_.steps) return false;
    add_mode(std::move(*mode), output_.stored().read_file(mesh_file, read_mesh).mesh);
    return true;
}

const ModeRecord& TokamakWriter::add_mode(ModeRecord mode, const TriangleMesh& mesh) {
    std::vector<XdmfFrame> frames;
    for (const std::int64_t step : snapshots_in(output_.folder(), mode.n)) {
        if (step < mode.history.back().step) frames.push_back({double(step) * deck_.dt, snapshot_file(mode.n, step)});
    }
    frames.push_back({mode.history.back().time, mode_file(mode.n)});
    output_.save_text(xdmf_file(mode.n), potential_xdmf(mesh, mesh_file, frames, provenance_of(output_.manifest())));
    return modes_.emplace_back(std::move(mode));
}

void TokamakWriter::save_spectrum() {
    std::vector<ModeRecord> saved;
    for (const int n : deck_.gyrokinetic->toroidal_numbers) {
        if (std::optional<ModeRecord> mode = saved_mode(n)) saved.push_back(std::move(*mode));
    }
    if (!saved.empty()) output_.save_table(spectrum_file, spectrum_csv(saved));
}

OrbitsRecord TokamakWriter::save_orbits(std::vector<Orbit> orbits) {
    OrbitsRecord record = record_of(deck_, std::move(orbits));
    save(orbits_file, record);
    return record;
}

}  // namespace trine::engine
