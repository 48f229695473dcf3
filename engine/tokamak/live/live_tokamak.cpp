#include "engine/tokamak/live/live_tokamak.h"

#include "engine/tokamak/tokamak_reader.h"
#include "engine/tokamak/tokamak_writer.h"
#include "particles/tokamak/geqdsk.h"
#include "particles/tokamak/orbits.h"
#include "particles/tokamak/outlines.h"

namespace trine::engine {
namespace {

namespace fs = std::filesystem;
using tokamak::Deck;

constexpr const char* time_unit = "R_0/v_{th}";
constexpr std::int64_t mode_frames = 100, orbit_frames = 1200, most_waypoints = 1 << 21;

class LiveMode final : public Live {
public:
    LiveMode(std::shared_ptr<const Deck> deck, int n, std::shared_ptr<Device> device)
        : deck_(std::move(deck)), n_(n), device_(std::move(device)) {
        reset();
        mesh_ = std::make_shared<MeshRecord>(mesh_of(*deck_, simulation()));
    }

    [[nodiscard]] const std::vector<std::string>& warnings() const { return simulation().warnings(); }

    [[nodiscard]] Tempo tempo() const override {
        return {.steps_per_second = pace_to_fill(deck_->steps),
                .time_unit = time_unit,
                .last_step = deck_->steps,
                .records = true};
    }

    [[nodiscard]] std::int64_t step() const override { return simulation_ ? simulation_->steps() : 0; }

    void go_to(std::int64_t wanted) override {
        const std::int64_t every = deck_->every;
        while (step() < wanted) {
            if (writer_ && step() % every == 0) writer_->save_potential(simulation(), n_);
            simulation().step(std::min(wanted - step(), every - step() % every));
        }
        if (step() == deck_->steps) stop_recording();
    }

    void reset() override {
        stop_recording();
        simulation_.reset();  // two might not fit
        simulation_ = std::make_unique<tokamak::Simulation>(deck_, n_, device_->make_queue());
    }

    [[nodiscard]] std::shared_ptr<const Moment> look() override {
        auto moment = std::make_shared<TokamakMoment>();
        moment->mesh = mesh_;
        moment->mode = {n_, simulation().history(), simulation().fit()};
        moment->potential = potential_of(simulation());
        moment->step = step();
        moment->time = moment->potential.at.time;
        return moment;
    }

    [[nodiscard]] std::vector<Queue*> queues() override {
        return simulation_ ? std::vector{&simulation_->queue()} : std::vector<Queue*>();
    }

    void start_recording(const fs::path& folder) override {
        writer_ = std::make_unique<TokamakWriter>(RunTarget{folder}, *deck_, device_->info(), warnings());
    }

    void stop_recording() override {
        const std::unique_ptr<TokamakWriter> writer = std::move(writer_);
        if (!writer) return;
        const Json row = describe(writer->save_mode(simulation(), n_));
        writer->save_spectrum();
        if (step() == deck_->steps) writer->finish({{"spectrum", Json::array({row})}});
    }

    [[nodiscard]] bool is_recording() const override { return writer_ != nullptr; }

private:
    [[nodiscard]] tokamak::Simulation& simulation() const {
        if (!simulation_) throw make_error("the mode could not be set up again; reset it");
        return *simulation_;
    }

    std::shared_ptr<const Deck> deck_;
    int n_;
    std::shared_ptr<Device> device_;
    std::unique_ptr<tokamak::Simulation> simulation_;
    std::shared_ptr<const MeshRecord> mesh_;
    std::unique_ptr<TokamakWriter> writer_;
};

/// Orbits that are known to their end. If it has their deck, recording writes them all at once.
class OrbitsReplay final : public Recording {
public:
    explicit OrbitsReplay(OrbitsRecord record, std::optional<Deck> deck = {}, DeviceInfo device = {})
        : record_(std::make_shared<OrbitsRecord>(std::move(record))),
          deck_(std::move(deck)),
          device_(std::move(device)) {
        for (const Orbit& orbit : record_->orbits)
            end_ = std::max(end_, orbit.path.empty() ? 0 : orbit.path.back().time);
    }

    [[nodiscard]] Tempo tempo() const override {
        return {.steps_per_second = pace_to_fill(orbit_frames),
                .time_unit = time_unit,
                .last_step = orbit_frames,
                .seeks = true,
                .records = deck_.has_value()};
    }

    [[nodiscard]] std::shared_ptr<const Moment> look() override {
        auto moment = std::make_shared<TokamakMoment>();
        moment->orbits = record_;
        moment->step = step();
        moment->time = end_ * double(step()) / orbit_frames;
        return moment;
    }

    void start_recording(const fs::path& folder) override {
        TokamakWriter writer({folder}, deck_.value(), device_, {});
        writer.finish(describe(writer.save_orbits(record_->orbits)));
    }

private:
    std::shared_ptr<const OrbitsRecord> record_;
    std::optional<Deck> deck_;
    DeviceInfo device_;
    double end_ = 0;
};

class ModesReplay final : public Recording {
public:
    explicit ModesReplay(TokamakReader run) : run_(std::move(run)) {
        list_frames();
        if (frames_.empty()) throw input_error("{} has nothing to show yet", run_.folder().string());
        mesh_ = std::make_shared<MeshRecord>(run_.mesh());
    }

    [[nodiscard]] Tempo tempo() const override {
        const std::int64_t last = std::ssize(frames_) - 1;
        return {.steps_per_second = pace_to_fill(last),
                .time_unit = time_unit,
                .last_step = last,
                .seeks = true,
                .grows = !run_.summary()};
    }

    bool poll() override {
        if (run_.summary()) return false;
        const std::size_t known = frames_.size();
        run_ = TokamakReader(run_.folder());
        list_frames();
        return frames_.size() != known || run_.summary();
    }

    [[nodiscard]] std::shared_ptr<const Moment> look() override {
        if (step() >= std::ssize(frames_)) throw input_error("{} has lost snapshots", run_.folder().string());
        const auto [n, at] = frames_[step()];
        const auto saved = std::ranges::find(run_.modes(), n, &ModeRecord::n);
        auto moment = std::make_shared<TokamakMoment>();
        moment->mesh = mesh_;
        if (saved != run_.modes().end()) {
            moment->mode = *saved;
            moment->potential = run_.potential(*saved, at, mesh_->mesh);
        } else {  // its history is written when it ends
            moment->potential = run_.snapshot(n, at, mesh_->mesh);
            moment->mode = {n, {moment->potential.at}, {NAN, NAN, NAN, NAN}};
        }
        moment->step = step();
        moment->time = moment->potential.at.time;
        return moment;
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

std::unique_ptr<Live> follow(Deck deck, Device& device, const std::function<bool(double)>& go_on) {
    if (deck.every == 0) deck.every = 1 + deck.steps * std::ssize(deck.orbits) / most_waypoints;
    OrbitsRecord record = record_of(deck, tokamak::follow_orbits(deck, *device.make_queue(), [&](std::int64_t done) {
                                        return go_on(double(done) / double(deck.steps));
                                    }));
    return std::make_unique<OrbitsReplay>(std::move(record), std::move(deck), device.info());
}

}  // namespace

std::unique_ptr<Live> simulate_tokamak(Deck deck, std::shared_ptr<Device> device, std::vector<std::string>& notes,
                                       const std::function<bool(double)>& go_on) {
    std::ranges::copy(deck.equilibrium().warnings, back_inserter(notes));
    if (!deck.gyrokinetic) return follow(std::move(deck), *device, go_on);

    std::vector<int>& numbers = deck.gyrokinetic->toroidal_numbers;
    const int chosen = numbers.front();
    numbers = {chosen};
    if (deck.every == 0) deck.every = std::max<std::int64_t>(deck.steps / mode_frames, 1);  // for a recording to scrub
    auto mode = std::make_unique<LiveMode>(std::make_shared<Deck>(std::move(deck)), chosen, std::move(device));
    std::ranges::copy(mode->warnings(), back_inserter(notes));
    return mode;
}

std::unique_ptr<Live> replay_tokamak(const fs::path& folder) {
    TokamakReader run(folder);
    if (run.has_orbits()) return std::make_unique<OrbitsReplay>(run.orbits());
    return std::make_unique<ModesReplay>(std::move(run));
}

OrbitsRecord orbits_until(const OrbitsRecord& record, double time) {
    const auto until = [time](const std::vector<OrbitPoint>& points) {
        return std::vector(points.begin(), std::ranges::upper_bound(points, time, {}, &OrbitPoint::time));
    };
    OrbitsRecord part{.section = record.section};
    for (const Orbit& orbit : std::span(record.orbits).first(std::min(record.orbits.size(), most_drawn_orbits))) {
        Orbit& traced = part.orbits.emplace_back(Orbit{until(orbit.path), until(orbit.punctures)});
        traced.lost = orbit.lost && traced.path.size() == orbit.path.size();
    }
    return part;
}

std::shared_ptr<const TokamakMoment> look_at_equilibrium(const fs::path& file, std::vector<std::string>& notes) {
    constexpr int points = 256;
    const tokamak::Equilibrium equilibrium = tokamak::read_geqdsk(file);
    std::ranges::copy(equilibrium.warnings, back_inserter(notes));
    OrbitsRecord record{.section = {equilibrium.wall}};
    for (const double root : {0.2, 0.4, 0.6, 0.8})  // of the normalised flux
        record.section.surfaces.push_back(tokamak::trace_surface(equilibrium, root * root, points));
    record.section.surfaces.push_back(tokamak::trace_boundary(equilibrium, points));

    auto moment = std::make_shared<TokamakMoment>();
    moment->orbits = std::make_shared<OrbitsRecord>(std::move(record));
    return moment;
}

}  // namespace trine::engine
