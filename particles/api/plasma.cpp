#include "trine/plasma.h"

#include "compute/jobs.h"
#include "particles/pic/diagnostics/ledger_entries.h"
#include "particles/pic/simulation.h"

namespace trine {

PlasmaDeck PlasmaDeck::load(const std::filesystem::path& file, const std::vector<std::string>& settings) {
    return PlasmaDeck(std::make_shared<const particles::Deck>(particles::read_deck(file, settings)));
}

PlasmaDeck PlasmaDeck::parse(std::string_view text, const std::vector<std::string>& settings) {
    return PlasmaDeck(std::make_shared<const particles::Deck>(particles::parse_deck(text, settings)));
}

double PlasmaDeck::dt() const { return deck_->dt; }
std::int64_t PlasmaDeck::total_steps() const { return deck_->steps; }

std::vector<std::string> PlasmaDeck::species() const {
    std::vector<std::string> names;
    for (const particles::Species& one : deck_->species) names.push_back(one.name);
    return names;
}

std::vector<std::string> PlasmaDeck::modes() const {
    std::vector<std::string> names;
    for (const particles::Mode& mode : deck_->output.modes) names.push_back(mode.name);
    return names;
}

std::vector<std::string> PlasmaDeck::diagnostics() const {
    std::vector<std::string> names;
    for (const particles::LedgerEntry& entry : particles::ledger_entries(*deck_)) names.push_back(entry.name);
    return names;
}

Plasma::Plasma(const PlasmaDeck& deck, const DeviceChoice& device)
    : simulation_(
          particles::make_simulation(*deck.deck_, open_queue(choice_for(particles::job_of(*deck.deck_), device)))),
      device_(choice_of(simulation_->queue().device(), device)) {}
Plasma::Plasma(Plasma&& other) noexcept = default;
Plasma& Plasma::operator=(Plasma&& other) noexcept = default;
Plasma::~Plasma() = default;

const std::vector<std::string>& Plasma::warnings() const { return simulation_->estimate().warnings; }
void Plasma::step(std::int64_t count) { simulation_->step(count); }
void Plasma::finish() { simulation_->queue().finish(); }
std::int64_t Plasma::steps() const { return simulation_->steps(); }
double Plasma::time() const { return simulation_->time(); }
PlasmaField Plasma::field(std::string_view name) { return simulation_->field(name); }
PlasmaParticles Plasma::particles(std::string_view species) { return simulation_->particles(species); }
std::vector<PlasmaSample> Plasma::history(std::int64_t first) { return simulation_->history(first); }

}  // namespace trine
