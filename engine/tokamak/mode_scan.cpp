#include "engine/tokamak/mode_scan.h"

#include "engine/tokamak/tokamak_run.h"

namespace trine::engine {

ModeScan::ModeScan(std::shared_ptr<const tokamak::Deck> deck, std::vector<std::string> estimate_warnings,
                   Device& device, RunTarget target, Ranks& ranks, Warn warn)
    : deck_(std::move(deck)),
      estimate_warnings_(std::move(estimate_warnings)),
      device_(device),
      target_(std::move(target)),
      ranks_(ranks),
      warn_(std::move(warn)) {
    if (ranks_.leads() && target_.opening != Opening::resume) set_up(deck_->gyrokinetic->toroidal_numbers.front());
}

void ModeScan::set_up(int n) {
    if (ranks_.leads()) give(ranks_, {Order::begin_mode, n});
    simulation_ = std::make_unique<tokamak::Simulation>(deck_, n, device_.make_queue(), ranks_);
    for (const std::string& warning : simulation_->warnings()) {
        const auto was_given = [&](const std::string& given) { return given.ends_with(warning); };
        if (std::ranges::none_of(estimate_warnings_, was_given)) warn_(about_mode(n, warning));
    }
}

bool ModeScan::claim() {
    writer_ = std::make_unique<TokamakWriter>(target_, *deck_, device_.info(), estimate_warnings_, ranks_.size());
    return !writer_->claim().is_complete();
}

bool ModeScan::begin(int n) {
    if (writer_->adopt_mode(n)) return false;
    if (!simulation_) set_up(n);
    return true;
}

RunProgress ModeScan::record(int n, Supervisor& supervisor) {
    const std::unique_ptr<tokamak::Simulation> simulation = std::move(simulation_);  // two may not fit on the device
    return record_mode(*simulation, n, *writer_, supervisor);
}

std::size_t ModeScan::finished() const {
    return std::ranges::count(modes(), deck_->steps, [](const ModeRecord& mode) { return mode.history.back().step; });
}

void ModeScan::save_spectrum() {
    for (const ModeRecord& mode : modes()) {
        if (!mode.fit.warning.empty()) warn_(about_mode(mode.n, mode.fit.warning));
    }
    if (writer_->claim().is_open()) writer_->save_spectrum();
}

void ModeScan::conclude() {
    const bool is_whole = finished() == deck_->gyrokinetic->toroidal_numbers.size();
    if (is_whole) writer_->claim().reopen();  // in case every mode was there already
    save_spectrum();
    if (is_whole) writer_->finish({{"seconds", seconds()}, {"spectrum", describe(modes())}});
}

void ModeScan::serve() {
    for (Message next = take(ranks_); next.order == Order::begin_mode; next = take(ranks_)) {
        set_up(int(next.number));
        engine::serve(*simulation_);
        simulation_.reset();
    }
}

}  // namespace trine::engine
