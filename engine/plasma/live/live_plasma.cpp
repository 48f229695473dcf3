#include "engine/plasma/live/live_plasma.h"

#include "engine/plasma/plasma_simulation.h"
#include "engine/playback/decimation.h"

namespace trine::engine {
namespace {

namespace fs = std::filesystem;

class DecimatedHistory {
public:
    [[nodiscard]] std::int64_t rows_seen() const { return seen_; }
    [[nodiscard]] const History& kept() const { return kept_; }

    /// Rows that it has already seen are skipped.
    void append(const History& more) {
        kept_.values.resize(std::max(kept_.values.size(), more.values.size()));
        for (std::size_t row = 0; row < more.size(); ++row) {
            if (more.step[row] < seen_) continue;
            if (seen_++ % stride_ != 0) continue;
            kept_.step.push_back(more.step[row]);
            for (std::size_t i = 0; i < more.values.size(); ++i) kept_.values[i].push_back(more.values[i][row]);
            if (kept_.size() < max_plotted_rows) continue;
            drop_every_other(kept_.step);
            for (std::vector<double>& column : kept_.values) drop_every_other(column);
            stride_ *= 2;
        }
    }

private:
    History kept_;
    std::int64_t seen_ = 0, stride_ = 1;
};

std::shared_ptr<const PlasmaDescription> description_of(PlasmaLayout layout, std::vector<Column> columns) {
    std::vector<std::string> components;
    for (const std::string& field : layout.fields) std::ranges::copy(components_of(field), back_inserter(components));
    for (const auto& histogram : layout.histograms) components.push_back(histogram.first);
    // By default, show the component whose Fourier modes the deck records.
    const auto mode =
        std::ranges::find_if(columns, [](const Column& column) { return column.name.ends_with(".real"); });
    std::string usual = mode != columns.end() ? mode->name.substr(0, 2) : "";
    if (!components.empty() && std::ranges::count(components, usual) == 0) usual = components.front();
    return std::make_shared<PlasmaDescription>(
        PlasmaDescription{std::move(layout), std::move(columns), components, components.empty() ? "" : usual});
}

PlasmaLayout layout_of(const particles::Deck& deck) {
    PlasmaLayout layout{.si = deck.si, .dt = deck.dt, .fields = {"E", "B", "j", "rho"}};
    if (deck.solver == particles::Solver::electrostatic) layout.fields = {"E", "rho", "phi"};
    for (int axis = 0; axis < deck.dimensions; ++axis) layout.cells.push_back(deck.axes[axis].cells);
    for (const particles::Species& species : deck.species) {
        layout.particles.push_back(species.name);
        if (!species.positions.empty()) continue;
        for (const char* moment : {"_density", "_j", "_temperature"}) layout.fields.push_back(species.name + moment);
    }
    for (const particles::Histogram& histogram : deck.output.histograms) {
        for (const particles::HistogramAxis& axis : histogram.axes)
            layout.histograms[histogram.name].push_back(axis.text);
    }
    return layout;
}

TimelineInfo timeline_info(const PlasmaLayout& layout, std::int64_t last_step) {
    return {default_step_rate(last_step), unit_of(layout, &UnitNames::time).symbol, last_step};
}

/// The fraction of a species to sample. Each gets an equal part of the budget, so that a few tracers are not lost among
/// the rest.
double block_of(std::int64_t count, const PlasmaQuery& query, const PlasmaLayout& layout) {
    return std::min(1.0, double(query.max_particles) / double(layout.particles.size()) / double(count));
}

void add_sample(PlasmaSnapshot& snapshot, PlasmaParticles sample) {
    Extents& extents = snapshot.extents.emplace_back();
    for (std::size_t i = 0; i < sample.weight.size(); ++i) {
        for (int axis = 0; axis < 3; ++axis) extents.u[axis] = std::max(extents.u[axis], std::abs(sample.u[axis][i]));
        extents.energy = std::max(extents.energy, kinetic_energy(sample, i));
    }
    snapshot.species.push_back(std::move(sample));
}

/// The simulation, with the snapshots that the viewer shows.
class ViewedPlasma final : public PlasmaSimulation, public PlasmaView {
public:
    ViewedPlasma(particles::Deck given, std::shared_ptr<Device> device)
        : PlasmaSimulation(std::move(given), std::move(device)) {
        description = description_of(layout_of(*deck()), history_columns(*deck()));
    }

    [[nodiscard]] TimelineInfo info() const override {
        TimelineInfo result = timeline_info(description->layout, deck()->steps);
        result.can_record = true;
        return result;
    }

    /// Keeps it all, because a recording that starts later has the whole history.
    void release_history(std::int64_t /*end_step*/) override {}

    [[nodiscard]] std::shared_ptr<const Snapshot> take_snapshot() override {
        particles::Simulation& plasma = solver();
        auto snapshot = std::make_shared<PlasmaSnapshot>();
        snapshot->step = snapshot->simulated_steps = step();
        snapshot->time = plasma.time();
        snapshot->query = query;
        if (history_.rows_seen() <= step()) history_.append(tabulate(plasma.history(history_.rows_seen())));
        snapshot->history = history_.kept();

        std::vector<double> corner;
        for (int axis = 0; axis < deck()->dimensions; ++axis) {
            const double window_offset = axis == 0 ? plasma.window_offset() : 0;
            corner.push_back(deck()->axes[axis].lower + window_offset);
            snapshot->box.push_back({corner.back(), deck()->axes[axis].upper + window_offset});
        }
        if (!query.component.empty()) {
            const auto share = query.plane.across == 2 ? std::optional(query.plane.share) : std::nullopt;
            snapshot->field = {plasma.slice(query.component, share), corner};
            cut(*snapshot->field, query.plane);
            if (description->layout.histograms.contains(query.component)) {
                SnapshotFile::Field& bins = *snapshot->field;
                bins.corner = bins.first;
                for (std::size_t a = 0; a < bins.corner.size(); ++a) bins.corner[a] -= bins.spacing[a] / 2;
            }
        }
        snapshot->particles = plasma.particle_count();
        for (std::size_t i = 0; i < deck()->species.size(); ++i) {
            const std::int64_t count =
                deck()->species[i].has_source ? snapshot->particles : plasma.estimate().peak_count[i];
            const double share = block_of(std::max<std::int64_t>(count, 1), query, description->layout);
            add_sample(*snapshot, plasma.sample(deck()->species[i].name, share));
        }
        return snapshot;
    }

private:
    void restart() override {
        history_ = {};
        PlasmaSimulation::restart();
    }

    DecimatedHistory history_;
};

class PlasmaReplay final : public Replay, public PlasmaView {
public:
    explicit PlasmaReplay(const fs::path& folder) : run_(folder) {
        if (run_.snapshots().empty()) throw input_error("{} has no snapshots yet", folder.string());
        description = description_of(run_.layout(), run_.columns());
        poll();
    }

    [[nodiscard]] TimelineInfo info() const override {
        TimelineInfo result = timeline_info(run_.layout(), std::ssize(run_.snapshots()) - 1);
        result.can_seek = true;
        result.is_growing = !run_.summary();
        return result;
    }

    bool poll() override {
        const bool changed = run_.refresh();
        run_.read_from(history_.rows_seen(), [this](const History& more) { history_.append(more); });
        return changed;
    }

    [[nodiscard]] std::shared_ptr<const Snapshot> take_snapshot() override {
        if (step() >= std::ssize(run_.snapshots())) throw input_error("{} has lost snapshots", run_.folder().string());
        const SnapshotFile file(run_, run_.snapshots()[step()]);
        auto snapshot = std::make_shared<PlasmaSnapshot>();
        snapshot->step = step();
        snapshot->simulated_steps = std::int64_t(run_.snapshots()[step()]);
        snapshot->time = double(snapshot->simulated_steps) * run_.layout().dt;
        snapshot->query = query;
        snapshot->history = history_.kept();
        if (!query.component.empty()) snapshot->field = file.field(query.component, query.plane);
        for (const std::string& species : run_.layout().particles) {
            const std::int64_t count = file.count(species);
            snapshot->particles += count;
            add_sample(*snapshot, sample(file, species, block_of(count, query, run_.layout())));
            for (auto axis = int(snapshot->box.size()); axis < std::ssize(run_.layout().cells); ++axis) {
                const auto [lower, upper] = file.ends(species, axis);
                snapshot->box.push_back({lower, upper});
            }
        }
        return snapshot;
    }

private:
    /// Particles are chosen by a hash of their ids, so that every snapshot shows the same ones.
    [[nodiscard]] PlasmaParticles sample(const SnapshotFile& file, const std::string& species, double share) const {
        const std::size_t axes = run_.layout().cells.size();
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
    DecimatedHistory history_;
};

}  // namespace

double kinetic_energy(const PlasmaParticles& particles, std::size_t index) {
    double u2 = 0;
    for (const std::vector<double>& u : particles.u) u2 += u[index] * u[index];
    return u2 / (std::sqrt(1 + u2) + 1);
}

std::unique_ptr<Timeline> simulate_plasma(particles::Deck deck, std::shared_ptr<Device> device,
                                          std::vector<std::string>& notes) {
    auto plasma = std::make_unique<ViewedPlasma>(std::move(deck), std::move(device));
    std::ranges::copy(plasma->solver().estimate().warnings, back_inserter(notes));
    return plasma;
}

std::unique_ptr<Timeline> replay_plasma(const fs::path& folder) { return std::make_unique<PlasmaReplay>(folder); }

}  // namespace trine::engine
