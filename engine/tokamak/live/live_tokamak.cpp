#include "engine/tokamak/live/live_tokamak.h"

#include "engine/tokamak/tokamak_reader.h"
#include "engine/tokamak/tokamak_simulations.h"
#include "particles/tokamak/geqdsk.h"
#include "particles/tokamak/orbits.h"
#include "particles/tokamak/outlines.h"

namespace trine::engine {
namespace {

namespace fs = std::filesystem;
using tokamak::Deck;

constexpr const char* time_unit = "R_0/v_{th}";
constexpr std::int64_t mode_frames = 100, orbit_frames = 1200, max_waypoints = 1 << 21;

/// The simulation, with the snapshots that the viewer shows.
class ViewedMode final : public ModeSimulation {
public:
    ViewedMode(const std::shared_ptr<const Deck>& deck, int toroidal_number, std::shared_ptr<Device> device)
        : ModeSimulation({deck, {}}, toroidal_number, std::move(device)),
          mesh_(std::make_shared<MeshRecord>(mesh_of(*deck, solver()))) {
        inputs_.warnings = solver().warnings();
    }

    [[nodiscard]] TimelineInfo info() const override {
        TimelineInfo result = ModeSimulation::info();
        result.time_unit = time_unit;
        return result;
    }

    [[nodiscard]] std::shared_ptr<const Snapshot> take_snapshot() override {
        auto snapshot = std::make_shared<TokamakSnapshot>();
        snapshot->mesh = mesh_;
        snapshot->mode = {n(), solver().history(), solver().fit()};
        snapshot->potential = potential_of(solver());
        snapshot->step = step();
        snapshot->time = snapshot->potential.at.time;
        return snapshot;
    }

private:
    std::shared_ptr<const MeshRecord> mesh_;
};

/// Orbits that have been integrated to their end. If it has their deck, recording writes them all at once.
class OrbitsReplay final : public Replay {
public:
    explicit OrbitsReplay(OrbitsRecord record, std::optional<Deck> deck = {}, DeviceInfo device = {})
        : record_(std::make_shared<OrbitsRecord>(std::move(record))),
          deck_(std::move(deck)),
          device_(std::move(device)) {
        for (const Orbit& orbit : record_->orbits)
            end_ = std::max(end_, orbit.path.empty() ? 0 : orbit.path.back().time);
    }

    [[nodiscard]] TimelineInfo info() const override {
        return {.steps_per_second = default_step_rate(orbit_frames),
                .time_unit = time_unit,
                .last_step = orbit_frames,
                .can_seek = true,
                .can_record = deck_.has_value()};
    }

    [[nodiscard]] std::shared_ptr<const Snapshot> take_snapshot() override {
        auto snapshot = std::make_shared<TokamakSnapshot>();
        snapshot->orbits = record_;
        snapshot->step = step();
        snapshot->time = end_ * double(step()) / orbit_frames;
        return snapshot;
    }

    void start_recording(const fs::path& folder) override {
        const TokamakInputs inputs(std::make_shared<Deck>(deck_.value()), {});
        OutputFolder output({folder}, tokamak_format, inputs.manifest(device_), inputs.kept());
        TokamakWriter writer(output, inputs);
        output.finish(describe(writer.save_orbits(record_->orbits)));
    }

private:
    std::shared_ptr<const OrbitsRecord> record_;
    std::optional<Deck> deck_;
    DeviceInfo device_;
    double end_ = 0;
};

class ModesReplay final : public Replay {
public:
    explicit ModesReplay(TokamakReader run) : run_(std::move(run)) {
        list_frames();
        if (frames_.empty()) throw input_error("{} has nothing to show yet", run_.folder().string());
        mesh_ = std::make_shared<MeshRecord>(run_.mesh());
    }

    [[nodiscard]] TimelineInfo info() const override {
        const std::int64_t last = std::ssize(frames_) - 1;
        return {.steps_per_second = default_step_rate(last),
                .time_unit = time_unit,
                .last_step = last,
                .can_seek = true,
                .is_growing = !run_.summary()};
    }

    bool poll() override {
        if (run_.summary()) return false;
        const std::size_t known = frames_.size();
        run_ = TokamakReader(run_.folder());
        list_frames();
        return frames_.size() != known || run_.summary();
    }

    [[nodiscard]] std::shared_ptr<const Snapshot> take_snapshot() override {
        if (step() >= std::ssize(frames_)) throw input_error("{} has lost snapshots", run_.folder().string());
        const auto [n, at] = frames_[step()];
        const auto saved = std::ranges::find(run_.modes(), n, &ModeRecord::n);
        auto snapshot = std::make_shared<TokamakSnapshot>();
        snapshot->mesh = mesh_;
        if (saved != run_.modes().end()) {
            snapshot->mode = *saved;
            snapshot->potential = run_.potential(*saved, at, mesh_->mesh);
        } else {  // its history is written when it ends
            snapshot->potential = run_.snapshot(n, at, mesh_->mesh);
            snapshot->mode = {n, {snapshot->potential.at}, {NAN, NAN, NAN, NAN}};
        }
        snapshot->step = step();
        snapshot->time = snapshot->potential.at.time;
        return snapshot;
    }

private:
    void list_frames() {
        frames_.clear();
        for (const int n : run_.toroidal_numbers()) {
            const auto saved = std::ranges::find(run_.modes(), n, &ModeRecord::n);
            for (const std::int64_t at : saved != run_.modes().end() ? run_.potentials(*saved) : run_.snapshots(n))
                frames_.emplace_back(n, at);
        }
    }

    TokamakReader run_;
    std::shared_ptr<const MeshRecord> mesh_;
    std::vector<std::pair<int, std::int64_t>> frames_;  // n, and the step
};

std::unique_ptr<Timeline> follow(Deck deck, Device& device, const std::function<bool(double)>& go_on) {
    if (deck.every == 0) deck.every = 1 + deck.steps * std::ssize(deck.orbits) / max_waypoints;
    OrbitsRecord record = record_of(deck, tokamak::follow_orbits(deck, *device.make_queue(), [&](std::int64_t done) {
                                        return go_on(double(done) / double(deck.steps));
                                    }));
    return std::make_unique<OrbitsReplay>(std::move(record), std::move(deck), device.info());
}

}  // namespace

std::unique_ptr<Timeline> simulate_tokamak(Deck deck, std::shared_ptr<Device> device, std::vector<std::string>& notes,
                                           const std::function<bool(double)>& go_on) {
    std::ranges::copy(deck.equilibrium().warnings, back_inserter(notes));
    if (!deck.gyrokinetic) return follow(std::move(deck), *device, go_on);

    std::vector<int>& numbers = deck.gyrokinetic->toroidal_numbers;
    const int chosen = numbers.front();
    numbers = {chosen};
    if (deck.every == 0) {
        deck.every =
            std::max<std::int64_t>(deck.steps / mode_frames, 1);  // so that a recording has frames to seek among
    }
    auto mode = std::make_unique<ViewedMode>(std::make_shared<Deck>(std::move(deck)), chosen, std::move(device));
    std::ranges::copy(mode->solver().warnings(), back_inserter(notes));
    return mode;
}

std::unique_ptr<Timeline> replay_tokamak(const fs::path& folder) {
    TokamakReader run(folder);
    if (run.has_orbits()) return std::make_unique<OrbitsReplay>(run.orbits());
    return std::make_unique<ModesReplay>(std::move(run));
}

OrbitsRecord orbits_until(const OrbitsRecord& record, double time) {
    const auto until = [time](const std::vector<OrbitPoint>& points) {
        return std::vector(points.begin(), std::ranges::upper_bound(points, time, {}, &OrbitPoint::time));
    };
    OrbitsRecord part{.section = record.section};
    for (const Orbit& orbit : std::span(record.orbits).first(std::min(record.orbits.size(), max_drawn_orbits))) {
        Orbit& traced = part.orbits.emplace_back(Orbit{until(orbit.path), until(orbit.punctures)});
        traced.lost = orbit.lost && traced.path.size() == orbit.path.size();
    }
    return part;
}

std::shared_ptr<const TokamakSnapshot> equilibrium_snapshot(const fs::path& file, std::vector<std::string>& notes) {
    constexpr int points = 256;
    const tokamak::Equilibrium equilibrium = tokamak::read_geqdsk(file);
    std::ranges::copy(equilibrium.warnings, back_inserter(notes));
    OrbitsRecord record{.section = {equilibrium.wall}};
    for (const double root : {0.2, 0.4, 0.6, 0.8})  // of the normalised flux
        record.section.surfaces.push_back(tokamak::trace_surface(equilibrium, root * root, points));
    record.section.surfaces.push_back(tokamak::trace_boundary(equilibrium, points));

    auto snapshot = std::make_shared<TokamakSnapshot>();
    snapshot->orbits = std::make_shared<OrbitsRecord>(std::move(record));
    return snapshot;
}

}  // namespace trine::engine
