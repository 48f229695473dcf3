#include "engine/plasma/live/live_plasma.h"

#include "engine/plasma/plasma_writer.h"
#include "engine/playback/decimation.h"

namespace trine::engine {
namespace {

namespace fs = std::filesystem;

class ThinnedHistory {
public:
    [[nodiscard]] std::int64_t rows_seen() const { return seen_; }
    [[nodiscard]] const History& kept() const { return kept_; }

    /// Rows that it has seen are passed over.
    void append(const History& more) {
        kept_.values.resize(std::max(kept_.values.size(), more.values.size()));
        for (std::size_t row = 0; row < more.size(); ++row) {
            if (more.step[row] < seen_) continue;
            if (seen_++ % stride_ != 0) continue;
            kept_.step.push_back(more.step[row]);
            for (std::size_t i = 0; i < more.values.size(); ++i) kept_.values[i].push_back(more.values[i][row]);
            if (kept_.size() < most_plotted_rows) continue;
            drop_every_other(kept_.step);
            for (std::vector<double>& column : kept_.values) drop_every_other(column);
            stride_ *= 2;
        }
    }

private:
    History kept_;
    std::int64_t seen_ = 0, stride_ = 1;
};

std::shared_ptr<const PlasmaSubject> subject_of(Outline outline, std::vector<Column> columns) {
    std::vector<std::string> components;
    for (const std::string& field : outline.fields) std::ranges::copy(components_of(field), back_inserter(components));
    // The field whose modes are measured is the one that the deck is about.
    const auto mode =
        std::ranges::find_if(columns, [](const Column& column) { return column.name.ends_with(".real"); });
    std::string usual = mode != columns.end() ? mode->name.substr(0, 2) : "";
    if (!components.empty() && std::ranges::count(components, usual) == 0) usual = components.front();
    return std::make_shared<PlasmaSubject>(
        PlasmaSubject{std::move(outline), std::move(columns), components, components.empty() ? "" : usual});
}

Outline outline_of(const particles::Deck& deck) {
    Outline outline{.si = deck.si, .dt = deck.dt, .fields = {"E", "B", "j", "rho"}};
    if (deck.solver == particles::Solver::electrostatic) outline.fields = {"E", "rho"};
    for (int axis = 0; axis < deck.dimensions; ++axis) outline.cells.push_back(deck.axes[axis].cells);
    for (const particles::Species& species : deck.species) outline.particles.push_back(species.name);
    return outline;
}

Tempo tempo_of(const Outline& outline, std::int64_t last_step) {
    return {pace_to_fill(last_step), unit_of(outline, &UnitNames::time).symbol, last_step};
}

/// Each species has an equal part of the room, so that a few tracers are not lost among the rest.
double share_of(std::int64_t count, const PlasmaProbe& probe, const Outline& outline) {
    return std::min(1.0, double(probe.most_particles) / double(outline.particles.size()) / double(count));
}

void add_sample(PlasmaMoment& moment, PlasmaParticles sample) {
    Extents& extents = moment.extents.emplace_back();
    for (std::size_t i = 0; i < sample.weight.size(); ++i) {
        for (int axis = 0; axis < 3; ++axis) extents.u[axis] = std::max(extents.u[axis], std::abs(sample.u[axis][i]));
        extents.energy = std::max(extents.energy, kinetic_energy(sample, i));
    }
    moment.species.push_back(std::move(sample));
}

class LivePlasma final : public Live, public WatchedPlasma {
public:
    LivePlasma(particles::Deck deck, std::shared_ptr<Device> device)
        : deck_(std::move(deck)), device_(std::move(device)) {
        subject = subject_of(outline_of(deck_), history_columns(deck_));
        reset();
    }

    [[nodiscard]] const particles::ResourceEstimate& estimate() const { return simulation().estimate(); }

    [[nodiscard]] Tempo tempo() const override {
        Tempo tempo = tempo_of(subject->outline, deck_.steps);
        tempo.records = true;
        return tempo;
    }

    [[nodiscard]] std::int64_t step() const override { return simulation_ ? simulation_->steps() : 0; }

    void go_to(std::int64_t wanted) override {
        const std::int64_t every = deck_.output.every;
        while (step() < wanted) {
            simulation().step(writer_ ? std::min(wanted - step(), every - step() % every) : wanted - step());
            if (writer_) write([&] { step() % every == 0 ? save_snapshot() : writer_->poll(); });
        }
        simulation().queue().finish();
        if (step() == deck_.steps) stop_recording();
    }

    void reset() override {
        stop_recording();
        simulation_.reset();  // two might not fit
        history_ = {};
        simulation_ = particles::make_simulation(deck_, device_->make_queue());
    }

    [[nodiscard]] std::shared_ptr<const Moment> look() override {
        particles::Simulation& plasma = simulation();
        auto moment = std::make_shared<PlasmaMoment>();
        moment->step = moment->simulated_steps = step();
        moment->time = plasma.time();
        moment->probe = probe;
        if (history_.rows_seen() <= step()) history_.append(tabulate(plasma.history(history_.rows_seen())));
        moment->history = history_.kept();

        std::vector<double> corner;
        for (int axis = 0; axis < deck_.dimensions; ++axis) {
            const double travel = axis == 0 ? plasma.window_offset() : 0;
            corner.push_back(deck_.axes[axis].lower + travel);
            moment->box.push_back({corner.back(), deck_.axes[axis].upper + travel});
        }
        if (!probe.component.empty()) {
            const auto share = probe.plane.across == 2 ? std::optional(probe.plane.share) : std::nullopt;
            moment->field = {plasma.slice(probe.component, share), corner};
            cut(*moment->field, probe.plane);
        }
        moment->particles = plasma.particle_count();
        for (std::size_t i = 0; i < deck_.species.size(); ++i) {
            const double share = share_of(std::max<std::int64_t>(estimate().peak_count[i], 1), probe, subject->outline);
            add_sample(*moment, plasma.sample(deck_.species[i].name, share));
        }
        return moment;
    }

    [[nodiscard]] std::vector<Queue*> queues() override {
        return simulation_ ? std::vector{&simulation_->queue()} : std::vector<Queue*>();
    }

    void start_recording(const fs::path& folder) override {
        writer_.emplace(RunTarget{folder}, simulation());
        write([this] { save_snapshot(); });
    }

    // One that ends before the deck does is left unfinished, as an interrupted run is.
    void stop_recording() override {
        if (!writer_) return;
        write([this] {
            if (saved_step_ != step()) save_snapshot();
            writer_->drain();
            if (step() == deck_.steps) writer_->finish({{"particles", simulation().particle_count()}});
        });
        writer_.reset();
    }

    [[nodiscard]] bool is_recording() const override { return writer_.has_value(); }

private:
    [[nodiscard]] particles::Simulation& simulation() const {
        if (!simulation_) throw make_error("the plasma could not be set up again; reset it");
        return *simulation_;
    }

    void save_snapshot() {
        writer_->poll();
        writer_->save_snapshot();
        saved_step_ = step();
    }

    /// A failure ends the recording.
    void write(const std::function<void()>& work) try { work(); } catch (...) {
        writer_.reset();
        throw;
    }

    particles::Deck deck_;
    std::shared_ptr<Device> device_;
    std::unique_ptr<particles::Simulation> simulation_;
    ThinnedHistory history_;
    std::optional<PlasmaWriter> writer_;
    std::int64_t saved_step_ = 0;
};

class PlasmaReplay final : public Recording, public WatchedPlasma {
public:
    explicit PlasmaReplay(const fs::path& folder) : run_(folder) {
        if (run_.snapshots().empty()) throw input_error("{} has no snapshots yet", folder.string());
        subject = subject_of(run_.outline(), run_.columns());
        poll();
    }

    [[nodiscard]] Tempo tempo() const override {
        Tempo tempo = tempo_of(run_.outline(), std::ssize(run_.snapshots()) - 1);
        tempo.seeks = true;
        tempo.grows = !run_.summary();
        return tempo;
    }

    bool poll() override {
        const bool changed = run_.refresh();
        run_.read_from(history_.rows_seen(), [this](const History& more) { history_.append(more); });
        return changed;
    }

    [[nodiscard]] std::shared_ptr<const Moment> look() override {
        if (step() >= std::ssize(run_.snapshots())) throw input_error("{} has lost snapshots", run_.folder().string());
        const SnapshotFile file(run_, run_.snapshots()[step()]);
        auto moment = std::make_shared<PlasmaMoment>();
        moment->step = step();
        moment->simulated_steps = std::int64_t(run_.snapshots()[step()]);
        moment->time = double(moment->simulated_steps) * run_.outline().dt;
        moment->probe = probe;
        moment->history = history_.kept();
        if (!probe.component.empty()) moment->field = file.field(probe.component, probe.plane);
        for (const std::string& species : run_.outline().particles) {
            const std::int64_t count = file.count(species);
            moment->particles += count;
            add_sample(*moment, sample(file, species, share_of(count, probe, run_.outline())));
            for (auto axis = int(moment->box.size()); axis < std::ssize(run_.outline().cells); ++axis) {
                const auto [lower, upper] = file.ends(species, axis);
                moment->box.push_back({lower, upper});
            }
        }
        return moment;
    }

private:
    /// By their ids, so that it is the same in every snapshot.
    [[nodiscard]] PlasmaParticles sample(const SnapshotFile& file, const std::string& species, double share) const {
        const std::size_t axes = run_.outline().cells.size();
        PlasmaParticles kept{std::vector<std::vector<double>>(axes), std::vector<std::vector<double>>(3)};
        std::vector<std::string> datasets{"id", "weighting", "momentum/x", "momentum/y", "momentum/z"};
        std::vector targets{&kept.weight, &kept.u[0], &kept.u[1], &kept.u[2]};
        for (std::size_t axis = 0; axis < axes; ++axis) {
            datasets.push_back(fmt::format("position/{}", axis_names[axis]));
            targets.push_back(&kept.position[axis]);
        }
        file.read_particles(species, datasets, [&](const std::vector<std::vector<double>>& values) {
            for (std::size_t i = 0; i < values[0].size(); ++i) {
                if (!particles::is_sampled(std::uint32_t(std::uint64_t(values[0][i])), share)) continue;
                for (std::size_t k = 0; k < targets.size(); ++k) targets[k]->push_back(values[k + 1][i]);
            }
        });
        return kept;
    }

    PlasmaReader run_;
    ThinnedHistory history_;
};

}  // namespace

double kinetic_energy(const PlasmaParticles& particles, std::size_t index) {
    double u2 = 0;
    for (const std::vector<double>& u : particles.u) u2 += u[index] * u[index];
    return u2 / (std::sqrt(1 + u2) + 1);
}

std::unique_ptr<Live> simulate_plasma(particles::Deck deck, std::shared_ptr<Device> device,
                                      std::vector<std::string>& notes) {
    auto plasma = std::make_unique<LivePlasma>(std::move(deck), std::move(device));
    std::ranges::copy(plasma->estimate().warnings, back_inserter(notes));
    return plasma;
}

std::unique_ptr<Live> replay_plasma(const fs::path& folder) { return std::make_unique<PlasmaReplay>(folder); }

}  // namespace trine::engine
