// A particle-in-cell plasma in the viewer, from a deck or from a run.
#include <fmt/ranges.h>

#include "apps/viewer/splat_cloud.h"
#include "engine/plasma/deck_files.h"
#include "engine/plasma/kind.h"
#include "engine/plasma/live/particle_cloud.h"
#include "particles/pic/simulation.h"

namespace trine::viewer {
namespace {

using Eigen::Vector3f;
using engine::PlasmaSnapshot;

const std::vector<std::string> colourings{"Species", "Energy"}, axes{"x", "y", "z"};
constexpr int min_particles = 1000, max_particles = 2'000'000, default_on_gpu = 250'000, default_on_cpu = 40'000;

const PlasmaSnapshot& as_plasma(const engine::Snapshot* snapshot) {
    return dynamic_cast<const PlasmaSnapshot&>(*snapshot);
}

std::string label_of(std::string history_plot) {
    history_plot[0] = char(history_plot[0] - 'a' + 'A');
    return history_plot == "Energy" ? "Energies" : history_plot;
}

std::unique_ptr<engine::Timeline> open_live(const OpenContext& context, std::vector<std::string>& notes) {
    const std::filesystem::path& file = context.request.files.front();
    if (context.type == &engine::run_type) return engine::replay_plasma(file);
    particles::Deck deck = engine::load_plasma_deck(file, context.request.assignments);
    context.progress.phase = "Setting up";
    const std::shared_ptr<Device> device = context.open_device(particles::job_of(deck));
    return engine::simulate_plasma(std::move(deck), device, notes);
}

class PlasmaContent final : public Content {
public:
    explicit PlasmaContent(const OpenContext& context) : cloud_(*context.open_device(Job::rendering)) {
        std::unique_ptr<engine::Timeline> timeline = open_live(context, notes);
        auto& watched = dynamic_cast<engine::PlasmaView&>(*timeline);
        kind = timeline->info().can_seek ? "plasma run" : "plasma";
        description_ = watched.description;
        renderer = cloud_.renderer();
        coordinates_ = heights_ = engine::coordinates_of(description_->layout);
        heights_.emplace_back(engine::CloudStyle::flat);
        histories_ = engine::history_plot_names(description_->columns);
        for (const std::string& name : histories_) history_labels_.push_back(label_of(name));

        const std::size_t dimensions = description_->layout.cells.size();
        style_.coordinates = {"x", dimensions > 1 ? "y" : "uy", dimensions > 2 ? "z" : "ux"};
        style_.hidden.resize(description_->layout.particles.size());
        style_.by_energy = style_.hidden.size() == 1;
        const DeviceInfo& device = renderer->queue().device().info();
        shown_particles_ = device.backend == Backend::cpu || device.software ? default_on_cpu : default_on_gpu;
        query_ = {description_->default_component, {}, shown_particles_};
        watched.query = sent_ = query_;
        player = std::make_unique<engine::Player>(std::move(timeline), context.changed);
    }

    void serialise(Settings& settings) override {
        for (int axis = 0; axis < 3; ++axis) settings.one_of("cloud." + axes[axis], style_.coordinates[axis], heights_);
        settings("by_energy", style_.by_energy);
        settings.within("size", style_.size, 0.2f, 5.0f);
        settings.within("particles", shown_particles_, min_particles, max_particles);
        for (std::size_t i = 0; i < style_.hidden.size(); ++i) {
            bool hidden = style_.hidden[i];
            settings("hide." + description_->layout.particles[i], hidden);
            style_.hidden[i] = hidden;
        }
        settings.one_of("field", query_.component, description_->components);
        settings.one_of("slice_across", query_.plane.across, axes);
        settings.within("slice_at", query_.plane.share, 0.0, 1.0);
        settings.one_of("phase.across", phase_[0], coordinates_);
        settings.one_of("phase.up", phase_[1], coordinates_);
        settings.one_of("history", history_, history_labels_);
        settings("fit_by_hand", fits_by_hand_);
        settings.numbers("fit_span", span_);
    }

    void frame(Navigator& navigator, const engine::Snapshot* snapshot, bool first) override {
        if (first) navigator.face({-0.35f, 1, description_->layout.cells.size() == 1 ? -0.25f : -0.6f});
        navigator.frame(Vector3f::Zero(), (description_->layout.cells.size() == 1 ? 0.68f : 0.85f) *
                                              bounds_of(as_plasma(snapshot), style_).half_size.norm());
    }

    void update(Navigator& /*navigator*/, const engine::Playback& /*playback*/, const Input& /*keys*/) override {
        query_.max_particles = shown_particles_;
        if (std::exchange(sent_, query_) == query_) return;
        player->change<engine::PlasmaView>([query = query_](engine::PlasmaView& plasma) { plasma.query = query; },
                                           "probe");
    }

    [[nodiscard]] RenderJob render_job(const SnapshotPtr& snapshot, const Navigator& /*navigator*/) override {
        return cloud_.render_job(
            snapshot, style_, [snapshot, style = style_] { return particle_cloud(as_plasma(snapshot.get()), style); });
    }

    [[nodiscard]] PlotJob plots(const SnapshotPtr& snapshot) override {
        const auto span = fits_by_hand_ ? std::optional(plots::Range{span_[0], span_[1]}) : std::nullopt;
        return [description = description_, snapshot, phase = phase_, hidden = style_.hidden,
                name = histories_[history_], span, fit = fit_] {
            const PlasmaSnapshot& plasma = as_plasma(snapshot.get());
            std::vector<plots::Plot> all;
            if (plasma.field) {
                all.push_back(field_plot(description->layout, plasma.query.component, *plasma.field, {},
                                         plasma.query.plane.across));
            }
            if (!plasma.species.empty()) all.push_back(phase_plot(*description, plasma, phase, hidden));
            engine::FittedPlot history = history_plot(*description, plasma, name, span);
            all.push_back(std::move(history.plot));
            const std::scoped_lock lock(fit->mutex);
            fit->latest = history.fit;
            return all;
        };
    }

    void panels(Navigator& /*navigator*/, const engine::Playback& playback) override {
        const PlasmaSnapshot& snapshot = as_plasma(playback.snapshot.get());
        if (ui::section("Plasma")) {
            ui::value("Cells", fmt::format("{}", fmt::join(description_->layout.cells, " × ")));
            ui::value("Particles", fmt::format("{}", snapshot.particles));
            if (playback.timeline.can_seek) ui::value("Step", fmt::format("{}", snapshot.simulated_steps));
        }
        if (!snapshot.species.empty() && ui::section("Particles")) particles_panel(snapshot);
        if (!description_->components.empty() && ui::section("Field")) field_panel();
        if (!snapshot.species.empty() && ui::section("Phase space")) {
            ImGui::PushID("phase");
            ui::choice("Across", phase_[0], coordinates_);
            ui::choice("Up", phase_[1], coordinates_);
            ImGui::PopID();
        }
        if (ui::section("Growth")) growth_panel(snapshot);
    }

    void overlay(Viewport& viewport, const engine::Snapshot* shown) override {
        const PlasmaSnapshot& snapshot = as_plasma(shown);
        if (snapshot.species.empty())
            return viewport.label(Vector3f::Zero(), "There are no particles to show", ui::faint, true);
        const engine::CloudBounds box = bounds_of(snapshot, style_);
        viewport.outline({-box.half_size, box.half_size}, ui::with_alpha(ui::faint, 0.45f));
        // Each axis is labelled on a lower edge near the camera, and the vertical axis on the left.
        const Vector3f near = box.half_size.cwiseProduct(viewport.camera().position.cwiseSign());
        for (int axis = 0; axis < 3; ++axis) {
            if (box.half_size[axis] == 0) continue;
            Vector3f at(near.x(), near.y(), -box.half_size.z());
            if (axis == 2) at.x() *= -1;
            at[axis] = 0;
            viewport.label(1.14f * at, name_of(style_.coordinates[axis], box.ranges[axis]), ui::faint, true);
        }
    }

    void report(Json& json, const Viewport& /*viewport*/, const engine::Snapshot* shown) const override {
        const PlasmaSnapshot& snapshot = as_plasma(shown);
        std::size_t sampled = 0;
        for (const PlasmaParticles& one : snapshot.species) sampled += one.weight.size();
        const std::optional<engine::RateFit> fit = latest_fit();
        json.update(
            {{"sampled", sampled}, {"field", snapshot.query.component}, {"rate", fit ? Json(fit->rate) : Json()}});
    }

private:
    /// The plot thread computes the fit, and the panels show it.
    struct SharedFit {
        std::mutex mutex;
        std::optional<engine::RateFit> latest;
    };

    [[nodiscard]] std::optional<engine::RateFit> latest_fit() const {
        const std::scoped_lock lock(fit_->mutex);
        return fit_->latest;
    }

    [[nodiscard]] std::string name_of(const std::string& coordinate, const plots::Range& range) const {
        if (coordinate.starts_with('u')) return fmt::format("{}  ±{:.2g}", coordinate, range.upper);
        const plots::Unit unit = unit_of(description_->layout, &engine::UnitNames::length);
        return fmt::format("{}  {}", coordinate,
                           unit.takes_prefix ? unit.measure(range.size())
                                             : fmt::format("{:.3g} {}", range.size(), ui::plain(unit.symbol)));
    }

    void particles_panel(const PlasmaSnapshot& snapshot) {
        if (int colouring = int(style_.by_energy); ui::buttons("Colour", colouring, colourings))
            style_.by_energy = colouring == 1;
        if (style_.by_energy) {
            const plots::Range energies = bounds_of(snapshot, style_).energies;
            ui::colour_bar(fmt::format("{:.2g}", energies.lower), fmt::format("γ − 1 = {:.2g}", energies.upper),
                           engine::magnitude_colour);
        }
        for (std::size_t i = 0; i < style_.hidden.size(); ++i) {
            ImGui::PushStyleColor(ImGuiCol_CheckMark,
                                  style_.by_energy ? ui::accent : ui::colour_of(engine::category_colour(i)));
            if (bool shown = !style_.hidden[i]; ui::check(description_->layout.particles[i], shown))
                style_.hidden[i] = !shown;
            ImGui::PopStyleColor();
        }
        ui::row("Axes");
        const float gap = ui::px(3), width = (ImGui::GetContentRegionAvail().x - 2 * gap) / 3;
        for (int axis = 0; axis < 3; ++axis) {
            if (axis > 0) ImGui::SameLine(0, gap);
            ImGui::SetNextItemWidth(width);
            std::string& name = style_.coordinates[axis];
            if (int index = int(std::ranges::find(heights_, name) - heights_.begin());
                ui::drop_down("axis " + axes[axis], name, index, heights_))
                name = heights_[index];
        }
        ui::slider("Size", style_.size, 0.2f, 5, "%.2g×", true);
        ui::slider("Drawn", shown_particles_, min_particles, max_particles, true);
        ui::tip("At most so many are drawn, and counted in phase space. They are the same ones at every step");
    }

    void field_panel() {
        ui::choice("Component", query_.component, description_->components);
        if (description_->layout.cells.size() < 3) return;
        ui::buttons("Slice across", query_.plane.across, axes);
        if (auto share = float(query_.plane.share); ui::slider("At", share, 0, 1, "%.2f")) query_.plane.share = share;
    }

    void growth_panel(const PlasmaSnapshot& snapshot) {
        if (histories_.size() > 1) ui::choice("Plot", history_, history_labels_);
        const std::optional<engine::RateFit> fit = latest_fit();
        ui::value(
            "Rate",
            fit ? fmt::format("{:.4g} {}", fit->rate, description_->layout.si ? "/s" : "ωp") : "no clear trend yet",
            fit ? ui::text : ui::faint);
        ui::tip("Of the amplitude of the stronger field, or of the strongest mode");
        const auto end = float(snapshot.history.size() > 0 ? snapshot.history.values[0].back() : 0);
        if (ui::check("Choose the span", fits_by_hand_) && fits_by_hand_)
            span_ = fit ? std::array{float(fit->span.lower), float(fit->span.upper)} : std::array{0.0f, end};
        if (!fits_by_hand_) return;
        ui::slider("From", span_[0], 0, end);
        ui::slider("To", span_[1], 0, end);
    }

    SplatCloud<engine::CloudStyle> cloud_;
    std::shared_ptr<const engine::PlasmaDescription> description_;
    std::vector<std::string> coordinates_, heights_, histories_, history_labels_;
    engine::CloudStyle style_;
    engine::PlasmaQuery query_, sent_;
    int shown_particles_ = 0, history_ = 0;
    std::array<std::string, 2> phase_{"x", "ux"};
    bool fits_by_hand_ = false;
    std::array<float, 2> span_{};
    std::shared_ptr<SharedFit> fit_ = std::make_shared<SharedFit>();
};

}  // namespace

const ViewerKind& plasma_viewer() {
    static const ViewerKind kind{
        .kind = engine::plasma_kind(),
        .open = [](const OpenContext& context) -> std::unique_ptr<Content> {
            return std::make_unique<PlasmaContent>(context);
        },
        .examples = {{"Plasma",
                      ui::accent,
                      {{"Two streams", "Beams roll up into a vortex", "plasma/two_stream.toml"},
                       {"Weibel", "Currents break into filaments", "plasma/weibel.toml"},
                       {"Wakefield", "A laser pulse drives a plasma wave", "plasma/wakefield.toml"}}}}};
    return kind;
}

}  // namespace trine::viewer
