// A tokamak in the viewer: a mode or orbits, from a deck or from a run; or a bare equilibrium.
#include <fmt/ranges.h>

#include "apps/viewer/splat_cloud.h"
#include "engine/input/file_kind.h"
#include "engine/tokamak/figures.h"
#include "engine/tokamak/live/torus_cloud.h"
#include "engine/tokamak/tokamak_reader.h"

namespace trine::viewer {
namespace {

using engine::TokamakMoment;

std::string measured(double value, double error) {
    if (!std::isfinite(value)) return "–";
    return std::isfinite(error) ? fmt::format("{:.3f} ± {:.3f}", value, error) : fmt::format("{:.3f}", value);
}

class Tokamak final : public Content {
public:
    explicit Tokamak(const Opening& opening) : cloud_(*opening.open_device()) {
        const std::filesystem::path& file = opening.request.files.front();
        stage = cloud_.stage();
        if (engine::kind_of(file) == engine::FileKind::tokamak_run) {
            kind = "tokamak run";
            player = std::make_unique<engine::Player>(engine::replay_tokamak(file), opening.changed);
        } else if (engine::kind_of(file) == engine::FileKind::tokamak_deck) {
            kind = "tokamak";
            player = std::make_unique<engine::Player>(simulate(opening), opening.changed);
        } else {
            kind = "equilibrium";
            equilibrium_ = engine::look_at_equilibrium(file, notes);
        }
    }

    void list(Settings& settings) override {
        settings.within("cut", look_.cut_degrees, 10.0f, 350.0f);
        settings.within("surface", look_.depth, 0.0f, 1.0f);
        settings.within("trail", look_.trail, 0.0f, 1.0f);
        settings("wall", look_.wall);
    }

    void frame(Navigator& navigator, const engine::Moment* moment, bool first) override {
        const TokamakMoment& now = as_tokamak(moment);
        double width = 1, height = 0;
        for (const PoloidalPoint& corner : (now.orbits ? now.orbits->section : now.mesh->section).wall) {
            width = std::max(width, corner.R);
            height = std::max(height, std::abs(corner.Z));
        }
        if (first) navigator.face({0, 1, -0.55f});
        navigator.frame(Eigen::Vector3f::Zero(), float(0.55 * width + 0.7 * height));  // as seen from there
    }

    [[nodiscard]] Shot shot(const MomentPtr& given, const Navigator& /*navigator*/) override {
        const MomentPtr moment = given ? given : equilibrium_;
        return cloud_.shot(moment, look_, [moment, look = look_] {
            return torus_cloud(dynamic_cast<const TokamakMoment&>(*moment), look);
        });
    }

    [[nodiscard]] PlotJob plots(const MomentPtr& given) override {
        constexpr int samples = 260;
        return [moment = given ? given : equilibrium_] {
            const auto& now = dynamic_cast<const TokamakMoment&>(*moment);
            if (!now.orbits) return engine::mode_figure("", *now.mesh, now.mode, now.potential, samples).plots;
            std::vector<plots::Plot> all = engine::orbits_figure("", engine::orbits_until(*now.orbits, now.time)).plots;
            if (!now.orbits->orbits.empty()) return all;
            all.front().title = "flux surfaces and the wall";
            return std::vector{all.front()};
        };
    }

    void panels(Navigator& /*navigator*/, const engine::Playback& playback) override {
        const TokamakMoment& now = as_tokamak(playback.moment.get());
        if (!now.orbits && ui::section("Mode")) mode_panel(now);
        if (now.orbits && !equilibrium_ && ui::section("Orbits")) orbits_panel(now);
        if (!ui::section("Torus")) return;
        if (!now.orbits) {
            ui::colour_bar("−1", "Φ / max |Φ| = 1",
                           [](double share) { return plots::colour_of(plots::ColourMap::diverging, share); });
            ui::slider("Cut away", look_.cut_degrees, 10, 350, "%.0f°");
            ui::slider("Surface", look_.depth, 0, 1, "%.2f");
            ui::tip("From the mesh's inner rim to its outer");
        }
        ui::check("Wall", look_.wall);
    }

    void report(Json& json, const Viewport& /*viewport*/, const engine::Moment* shown) const override {
        if (const TokamakMoment& now = as_tokamak(shown); !now.orbits)
            json.update({{"n", now.mode.n}, {"rate", now.mode.fit.growth_rate}});
    }

private:
    [[nodiscard]] const TokamakMoment& as_tokamak(const engine::Moment* moment) const {
        return moment != nullptr ? dynamic_cast<const TokamakMoment&>(*moment) : *equilibrium_;
    }

    std::unique_ptr<engine::Live> simulate(const Opening& opening) {
        Progress& progress = opening.progress;
        tokamak::Deck deck = tokamak::read_deck(opening.request.files.front(), opening.request.assignments);
        if (deck.gyrokinetic) numbers_ = deck.gyrokinetic->toroidal_numbers;
        n_ = numbers_.empty() ? 0 : numbers_.front();
        progress.phase = deck.gyrokinetic ? "Setting up" : "Following the orbits of";
        return engine::simulate_tokamak(std::move(deck), opening.open_device(), notes, [&](double share) {
            progress.share = share;
            return !progress.meter.cancelled;
        });
    }

    void mode_panel(const TokamakMoment& now) {
        const GyrokineticFit& fit = now.mode.fit;
        if (numbers_.empty()) {
            ui::value("n", std::to_string(now.mode.n));
        } else {
            ui::slider("n", n_, 0, std::max(60, std::ranges::max(numbers_)));
            if (ImGui::IsItemDeactivatedAfterEdit()) wanted_assignment = fmt::format("modes.n={}", n_);
            ui::tip(
                fmt::format("The toroidal number; the deck has {}. Another starts again", fmt::join(numbers_, ", ")));
        }
        fit.residual_flow ? ui::value("Residual flow", measured(*fit.residual_flow, NAN))
                          : ui::value("Growth rate", measured(fit.growth_rate, fit.growth_rate_error));
        ui::value("Frequency", measured(fit.frequency, fit.frequency_error));
        ui::paragraph("Rates are in vth/R0.");
        if (!fit.warning.empty()) ui::paragraph(fit.warning, ui::amber);
    }

    void orbits_panel(const TokamakMoment& now) {
        const std::vector<Orbit>& all = now.orbits->orbits;
        const auto is_lost = [&](const Orbit& orbit) {
            return orbit.lost && !orbit.path.empty() && orbit.path.back().time <= now.time;
        };
        ui::value("Ions", std::to_string(all.size()));
        ui::value("Lost so far", std::to_string(std::ranges::count_if(all, is_lost)));
        ui::slider("Trail", look_.trail, 0, 1, "%.2f");
        ui::tip("The share of the time so far that is drawn");
    }

    Cloud<engine::TorusLook> cloud_;
    engine::TorusLook look_;
    std::shared_ptr<const TokamakMoment> equilibrium_;
    std::vector<int> numbers_;  // of a deck
    int n_ = 0;
};

}  // namespace

std::unique_ptr<Content> open_tokamak(const Opening& opening) { return std::make_unique<Tokamak>(opening); }

}  // namespace trine::viewer
