// A particle-in-cell plasma in the viewer, from a deck or from a run.
#include <fmt/ranges.h>

#include "apps/viewer/splat_cloud.h"
#include "engine/input/file_kind.h"
#include "engine/plasma/live/particle_cloud.h"

namespace trine::viewer {
namespace {

using Eigen::Vector3f;
using engine::PlasmaMoment;

const std::vector<std::string> colourings{"Species", "Energy"}, histories{"Energies", "Modes"}, axes{"x", "y", "z"};
constexpr int fewest_particles = 1000, most_particles = 2'000'000, usual_on_gpu = 250'000, usual_on_cpu = 40'000;

const PlasmaMoment& as_plasma(const engine::Moment* moment) { return dynamic_cast<const PlasmaMoment&>(*moment); }

std::unique_ptr<engine::Live> open_live(const Opening& opening, std::vector<std::string>& notes) {
    const std::filesystem::path& file = opening.request.files.front();
    if (engine::kind_of(file) == engine::FileKind::plasma_run) return engine::replay_plasma(file);
    particles::Deck deck = particles::read_deck(file, opening.request.assignments);
    opening.progress.phase = "Setting up";
    return engine::simulate_plasma(std::move(deck), opening.open_device(), notes);
}

class PlasmaContent final : public Content {
public:
    explicit PlasmaContent(const Opening& opening) : cloud_(*opening.open_device()) {
        std::unique_ptr<engine::Live> live = open_live(opening, notes);
        auto& watched = dynamic_cast<engine::WatchedPlasma&>(*live);
        kind = live->tempo().seeks ? "plasma run" : "plasma";
        subject_ = watched.subject;
        stage = cloud_.stage();
        coordinates_ = heights_ = engine::coordinates_of(subject_->outline);
        heights_.emplace_back(engine::CloudLook::flat);

        const std::size_t dimensions = subject_->outline.cells.size();
        look_.coordinates = {"x", dimensions > 1 ? "y" : "uy", dimensions > 2 ? "z" : "ux"};
        look_.hidden.resize(subject_->outline.particles.size());
        look_.by_energy = look_.hidden.size() == 1;
        const DeviceInfo& device = stage->queue().device().info();
        shown_particles_ = device.backend == Backend::cpu || device.software ? usual_on_cpu : usual_on_gpu;
        probe_ = {subject_->usual_component, {}, shown_particles_};
        watched.probe = sent_ = probe_;
        player = std::make_unique<engine::Player>(std::move(live), opening.changed);
    }

    void list(Settings& settings) override {
        for (int axis = 0; axis < 3; ++axis) settings.one_of("cloud." + axes[axis], look_.coordinates[axis], heights_);
        settings("by_energy", look_.by_energy);
        settings.within("size", look_.size, 0.2f, 5.0f);
        settings.within("particles", shown_particles_, fewest_particles, most_particles);
        for (std::size_t i = 0; i < look_.hidden.size(); ++i) {
            bool hidden = look_.hidden[i];
            settings("hide." + subject_->outline.particles[i], hidden);
            look_.hidden[i] = hidden;
        }
        settings.one_of("field", probe_.component, subject_->components);
        settings.one_of("slice_across", probe_.plane.across, axes);
        settings.within("slice_at", probe_.plane.share, 0.0, 1.0);
        settings.one_of("phase.across", phase_[0], coordinates_);
        settings.one_of("phase.up", phase_[1], coordinates_);
        settings.one_of("history", history_, histories);
        settings("fit_by_hand", fits_by_hand_);
        settings.numbers("fit_span", span_);
    }

    void frame(Navigator& navigator, const engine::Moment* moment, bool first) override {
        if (first) navigator.face({-0.35f, 1, subject_->outline.cells.size() == 1 ? -0.25f : -0.6f});
        navigator.frame(Vector3f::Zero(), (subject_->outline.cells.size() == 1 ? 0.68f : 0.85f) *
                                              frame_of(as_plasma(moment), look_).half_size.norm());
    }

    void update(Navigator& /*navigator*/, const engine::Playback& /*playback*/, const Input& /*keys*/) override {
        probe_.most_particles = shown_particles_;
        if (std::exchange(sent_, probe_) == probe_) return;
        player->change<engine::WatchedPlasma>([probe = probe_](engine::WatchedPlasma& plasma) { plasma.probe = probe; },
                                              "probe");
    }

    [[nodiscard]] Shot shot(const MomentPtr& moment, const Navigator& /*navigator*/) override {
        return cloud_.shot(moment, look_,
                           [moment, look = look_] { return particle_cloud(as_plasma(moment.get()), look); });
    }

    [[nodiscard]] PlotJob plots(const MomentPtr& moment) override {
        const auto span = fits_by_hand_ ? std::optional(plots::Range{span_[0], span_[1]}) : std::nullopt;
        return [subject = subject_, moment, phase = phase_, hidden = look_.hidden, modes = history_ == 1, span,
                fit = fit_] {
            const PlasmaMoment& plasma = as_plasma(moment.get());
            std::vector<plots::Plot> all;
            if (plasma.field) {
                all.push_back(
                    field_plot(subject->outline, plasma.probe.component, *plasma.field, {}, plasma.probe.plane.across));
            }
            if (!plasma.species.empty()) all.push_back(phase_plot(*subject, plasma, phase, hidden));
            engine::FittedPlot history = history_plot(*subject, plasma, modes, span);
            all.push_back(std::move(history.plot));
            const std::scoped_lock lock(fit->mutex);
            fit->latest = history.fit;
            return all;
        };
    }

    void panels(Navigator& /*navigator*/, const engine::Playback& playback) override {
        const PlasmaMoment& moment = as_plasma(playback.moment.get());
        if (ui::section("Plasma")) {
            ui::value("Cells", fmt::format("{}", fmt::join(subject_->outline.cells, " × ")));
            ui::value("Particles", fmt::format("{}", moment.particles));
            if (playback.tempo.seeks) ui::value("Step", fmt::format("{}", moment.simulated_steps));
        }
        if (!moment.species.empty() && ui::section("Particles")) particles_panel(moment);
        if (!subject_->components.empty() && ui::section("Field")) field_panel();
        if (!moment.species.empty() && ui::section("Phase space")) {
            ImGui::PushID("phase");
            ui::choice("Across", phase_[0], coordinates_);
            ui::choice("Up", phase_[1], coordinates_);
            ImGui::PopID();
        }
        if (ui::section("Growth")) growth_panel(moment);
    }

    void overlay(Viewport& viewport, const engine::Moment* shown) override {
        const PlasmaMoment& moment = as_plasma(shown);
        if (moment.species.empty())
            return viewport.label(Vector3f::Zero(), "There are no particles to show", ui::faint, true);
        const engine::CloudFrame box = frame_of(moment, look_);
        viewport.outline({-box.half_size, box.half_size}, ui::with_alpha(ui::faint, 0.45f));
        // Each axis is named on an edge that is near the camera and low, or for the upright one, to the left.
        const Vector3f near = box.half_size.cwiseProduct(viewport.camera().position.cwiseSign());
        for (int axis = 0; axis < 3; ++axis) {
            if (box.half_size[axis] == 0) continue;
            Vector3f at(near.x(), near.y(), -box.half_size.z());
            if (axis == 2) at.x() *= -1;
            at[axis] = 0;
            viewport.label(1.14f * at, name_of(look_.coordinates[axis], box.ranges[axis]), ui::faint, true);
        }
    }

    void report(Json& json, const Viewport& /*viewport*/, const engine::Moment* shown) const override {
        const PlasmaMoment& moment = as_plasma(shown);
        std::size_t sampled = 0;
        for (const PlasmaParticles& one : moment.species) sampled += one.weight.size();
        const std::optional<engine::RateFit> fit = latest_fit();
        json.update(
            {{"sampled", sampled}, {"field", moment.probe.component}, {"rate", fit ? Json(fit->rate) : Json()}});
    }

private:
    /// The plotter finds it.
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
        const plots::Unit unit = unit_of(subject_->outline, &engine::UnitNames::length);
        return fmt::format("{}  {}", coordinate,
                           unit.takes_prefix ? unit.measure(range.size())
                                             : fmt::format("{:.3g} {}", range.size(), ui::plain(unit.symbol)));
    }

    void particles_panel(const PlasmaMoment& moment) {
        if (int colouring = int(look_.by_energy); ui::buttons("Colour", colouring, colourings))
            look_.by_energy = colouring == 1;
        if (look_.by_energy) {
            const plots::Range energies = frame_of(moment, look_).energies;
            ui::colour_bar(fmt::format("{:.2g}", energies.lower), fmt::format("γ − 1 = {:.2g}", energies.upper),
                           engine::energy_colour);
        }
        for (std::size_t i = 0; i < look_.hidden.size(); ++i) {
            ImGui::PushStyleColor(ImGuiCol_CheckMark,
                                  look_.by_energy ? ui::accent : ui::colour_of(engine::species_colour(i)));
            if (bool shown = !look_.hidden[i]; ui::check(subject_->outline.particles[i], shown))
                look_.hidden[i] = !shown;
            ImGui::PopStyleColor();
        }
        ui::row("Axes");
        const float gap = ui::px(3), width = (ImGui::GetContentRegionAvail().x - 2 * gap) / 3;
        for (int axis = 0; axis < 3; ++axis) {
            if (axis > 0) ImGui::SameLine(0, gap);
            ImGui::SetNextItemWidth(width);
            std::string& name = look_.coordinates[axis];
            if (int index = int(std::ranges::find(heights_, name) - heights_.begin());
                ui::drop_down("axis " + axes[axis], name, index, heights_))
                name = heights_[index];
        }
        ui::slider("Size", look_.size, 0.2f, 5, "%.2g×", true);
        ui::slider("Drawn", shown_particles_, fewest_particles, most_particles, true);
        ui::tip("At most so many are drawn, and counted in phase space. They are the same ones at every step");
    }

    void field_panel() {
        ui::choice("Component", probe_.component, subject_->components);
        if (subject_->outline.cells.size() < 3) return;
        ui::buttons("Slice across", probe_.plane.across, axes);
        if (auto share = float(probe_.plane.share); ui::slider("At", share, 0, 1, "%.2f")) probe_.plane.share = share;
    }

    void growth_panel(const PlasmaMoment& moment) {
        if (subject_->columns.back().name.ends_with(".abs")) ui::buttons("Plot", history_, histories);
        const std::optional<engine::RateFit> fit = latest_fit();
        ui::value("Rate",
                  fit ? fmt::format("{:.4g} {}", fit->rate, subject_->outline.si ? "/s" : "ωp") : "no clear trend yet",
                  fit ? ui::text : ui::faint);
        ui::tip("Of the amplitude of the stronger field, or of the strongest mode");
        const auto end = float(moment.history.size() > 0 ? moment.history.values[0].back() : 0);
        if (ui::check("Choose the span", fits_by_hand_) && fits_by_hand_)
            span_ = fit ? std::array{float(fit->span.lower), float(fit->span.upper)} : std::array{0.0f, end};
        if (!fits_by_hand_) return;
        ui::slider("From", span_[0], 0, end);
        ui::slider("To", span_[1], 0, end);
    }

    Cloud<engine::CloudLook> cloud_;
    std::shared_ptr<const engine::PlasmaSubject> subject_;
    std::vector<std::string> coordinates_, heights_;
    engine::CloudLook look_;
    engine::PlasmaProbe probe_, sent_;
    int shown_particles_ = 0, history_ = 0;
    std::array<std::string, 2> phase_{"x", "ux"};
    bool fits_by_hand_ = false;
    std::array<float, 2> span_{};
    std::shared_ptr<SharedFit> fit_ = std::make_shared<SharedFit>();
};

}  // namespace

std::unique_ptr<Content> open_plasma(const Opening& opening) { return std::make_unique<PlasmaContent>(opening); }

}  // namespace trine::viewer
