#include "trine/tokamak.h"

#include "compute/jobs.h"
#include "particles/gyro/simulation.h"
#include "particles/tokamak/orbits.h"

namespace trine {

TokamakDeck TokamakDeck::load(const std::filesystem::path& file, const std::vector<std::string>& settings) {
    return TokamakDeck(std::make_shared<const tokamak::Deck>(tokamak::read_deck(file, settings)));
}

TokamakDeck TokamakDeck::parse(std::string_view text, const std::vector<std::string>& settings) {
    return TokamakDeck(std::make_shared<const tokamak::Deck>(tokamak::parse_deck(text, settings)));
}

const std::string& TokamakDeck::text() const { return deck_->text; }
const std::filesystem::path& TokamakDeck::equilibrium_file() const { return deck_->equilibrium_file; }

double TokamakDeck::dt() const { return deck_->dt; }
std::int64_t TokamakDeck::total_steps() const { return deck_->steps; }

std::vector<int> TokamakDeck::toroidal_numbers() const {
    return deck_->gyrokinetic ? deck_->gyrokinetic->toroidal_numbers : std::vector<int>();
}

const std::vector<std::string>& TokamakDeck::warnings() const { return deck_->equilibrium().warnings; }
const std::vector<std::string>& TokamakDeck::assumed() const { return deck_->equilibrium().assumed; }

std::vector<Orbit> TokamakDeck::follow_orbits(const DeviceChoice& device) const { return follow_orbits(device, {}); }

std::vector<Orbit> TokamakDeck::follow_orbits(const DeviceChoice& device,
                                              const std::function<bool(std::int64_t)>& go_on) const {
    return tokamak::follow_orbits(*deck_, *open_queue(choice_for(Job::tokamaks, device)), go_on);
}

Gyrokinetics::Gyrokinetics(const TokamakDeck& deck, int n, const DeviceChoice& device)
    : simulation_(std::make_unique<tokamak::Simulation>(deck.deck_, n, open_queue(choice_for(Job::tokamaks, device)))),
      device_(choice_of(simulation_->queue().device(), device)) {}
Gyrokinetics::Gyrokinetics(Gyrokinetics&& other) noexcept = default;
Gyrokinetics& Gyrokinetics::operator=(Gyrokinetics&& other) noexcept = default;
Gyrokinetics::~Gyrokinetics() = default;

const std::vector<std::string>& Gyrokinetics::warnings() const { return simulation_->warnings(); }
void Gyrokinetics::step(std::int64_t count) { simulation_->step(count); }
std::int64_t Gyrokinetics::steps() const { return simulation_->steps(); }
double Gyrokinetics::time() const { return history().back().time; }
const TriangleMesh& Gyrokinetics::mesh() const { return simulation_->mesh(); }
std::vector<std::complex<double>> Gyrokinetics::potential() const { return simulation_->potential(); }
PoloidalHarmonics Gyrokinetics::harmonics() const { return simulation_->harmonics(); }
const std::vector<GyrokineticSample>& Gyrokinetics::history() const { return simulation_->history(); }
GyrokineticFit Gyrokinetics::fit() const { return simulation_->fit(); }

}  // namespace trine
