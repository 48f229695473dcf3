// A tokamak in the viewer: a mode or orbits, from a deck or from a run; or a bare equilibrium.
#include <fmt/ranges.h>

#include "apps/viewer/splat_cloud.h"
#include "engine/tokamak/figures.h"
#include "engine/tokamak/kind.h"
#include "engine/tokamak/live/torus_cloud.h"
#include "engine/tokamak/tokamak_reader.h"

namespace trine::viewer {
namespace {

using engine::TokamakSnapshot;

std::string measured(double value, double error) {
    if (!std::isfinite(value)) return "–";
    return std::isfinite(error) ? fmt::format("{:.3f} ± {:.3f}", value, error) : fmt::format("{:.3f}", value);
}

class TokamakContent final : public Content {
public:
    explicit TokamakContent(const OpenContext& context) : cloud_(*context.open_device(Job::tokamaks)) {
        const std::filesystem::path& file = context.request.files.front();
        renderer = cloud_.renderer();
        if (context.type == &engine::run_type) {
            kind = "tokamak run";
            player = std::make_unique<engine::Player>(engine::replay_tokamak(file), context.changed);
        } else if (context.type == &engine::tokamak_deck_type) {
            kind = "tokamak";
            player = std::make_unique<engine::Player>(simulate(context), context.changed);
        } else {
            kind = "equilibrium";
            equilibrium_ = engine::equilibrium_snapshot(file, notes);
        }
    }

    void serialise(Settings& settings) override {
        settings.within("cut", style_.cut_degrees, 10.0f, 350.0f);
        settings.within("surface", style_.depth, 0.0f, 1.0f);
        settings.within("trail", style_.trail, 0.0f, 1.0f);
        settings("wall", style_.wall);
    }

    void frame(Navigator& navigator, const engine::Snapshot* snapshot, bool first) override {
        const TokamakSnapshot& now = as_tokamak(snapshot);
        double width = 1, height = 0;
        for (const PoloidalPoint& corner : (now.orbits ? now.orbits->section : now.mesh->section).wall) {
            width = std::max(width, corner.R);
            height = std::max(height, std::abs(corner.Z));
        }
        if (first) navigator.face({0, 1, -0.55f});
        navigator.frame(Eigen::Vector3f::Zero(), float(0.55 * width + 0.7 * height));  // as seen from there
    }

    [[nodiscard]] RenderJob render_job(const SnapshotPtr& given, const Navigator& /*navigator*/) override {
        const SnapshotPtr snapshot = given ? given : equilibrium_;
        return cloud_.render_job(snapshot, style_, [snapshot, look = style_] {
            return torus_cloud(dynamic_cast<const TokamakSnapshot&>(*snapshot), look);
        });
    }

    [[nodiscard]] PlotJob plots(const SnapshotPtr& given) override {
        constexpr int samples = 260;
        return [snapshot = given ? given : equilibrium_] {
            const auto& now = dynamic_cast<const TokamakSnapshot&>(*snapshot);
            if (!now.orbits) return engine::mode_figure("", *now.mesh, now.mode, now.potential, samples).plots;
            std::vector<plots::Plot> all = engine::orbits_figure("", engine::orbits_until(*now.orbits, now.time)).plots;
            if (!now.orbits->orbits.empty()) return all;
            all.front().title = "flux surfaces and the wall";
            return std::vector{all.front()};
        };
    }

    void panels(Navigator& /*navigator*/, const engine::Playback& playback) override {
        const TokamakSnapshot& now = as_tokamak(playback.snapshot.get());
        if (!now.orbits && ui::section("Mode")) mode_panel(now);
        if (now.orbits && !equilibrium_ && ui::section("Orbits")) orbits_panel(now);
        if (!ui::section("Torus")) return;
        if (!now.orbits) {
            ui::colour_bar("−1", "Φ / max |Φ| = 1",
                           [](double share) { return plots::colour_of(plots::ColourMap::diverging, share); });
            ui::slider("Cut away", style_.cut_degrees, 10, 350, "%.0f°");
            ui::slider("Surface", style_.depth, 0, 1, "%.2f");
            ui::tip("From the mesh's inner rim to its outer");
        }
        ui::check("Wall", style_.wall);
    }

    void report(Json& json, const Viewport& /*viewport*/, const engine::Snapshot* shown) const override {
        if (const TokamakSnapshot& now = as_tokamak(shown); !now.orbits)
            json.update({{"n", now.mode.n}, {"rate", now.mode.fit.growth_rate}});
    }

private:
    [[nodiscard]] const TokamakSnapshot& as_tokamak(const engine::Snapshot* snapshot) const {
        return snapshot != nullptr ? dynamic_cast<const TokamakSnapshot&>(*snapshot) : *equilibrium_;
    }

    std::unique_ptr<engine::Timeline> simulate(const OpenContext& context) {
        Progress& progress = context.progress;
        tokamak::Deck deck = tokamak::read_deck(context.request.files.front(), context.request.assignments);
        if (deck.gyrokinetic) numbers_ = deck.gyrokinetic->toroidal_numbers;
        n_ = numbers_.empty() ? 0 : numbers_.front();
        progress.phase = deck.gyrokinetic ? "Setting up" : "Following the orbits of";
        return engine::simulate_tokamak(std::move(deck), context.open_device(Job::tokamaks), notes, [&](double share) {
            progress.share = share;
            return !progress.meter.cancelled;
        });
    }

    void mode_panel(const TokamakSnapshot& now) {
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

    void orbits_panel(const TokamakSnapshot& now) {
        const std::vector<Orbit>& all = now.orbits->orbits;
        const auto is_lost = [&](const Orbit& orbit) {
            return orbit.lost && !orbit.path.empty() && orbit.path.back().time <= now.time;
        };
        ui::value("Ions", std::to_string(all.size()));
        ui::value("Lost so far", std::to_string(std::ranges::count_if(all, is_lost)));
        ui::slider("Trail", style_.trail, 0, 1, "%.2f");
        ui::tip("The share of the time so far that is drawn");
    }

    SplatCloud<engine::TorusStyle> cloud_;
    engine::TorusStyle style_;
    std::shared_ptr<const TokamakSnapshot> equilibrium_;
    std::vector<int> numbers_;  // of a deck
    int n_ = 0;
};

}  // namespace

const ViewerKind& tokamak_viewer() {
    static const ViewerKind kind{
        .kind = engine::tokamak_kind(),
        .open = [](const OpenContext& context) -> std::unique_ptr<Content> {
            return std::make_unique<TokamakContent>(context);
        },
        .examples = {{"Tokamak",
                      ui::red,
                      {{"Cyclone", "A drift wave grows around the torus", "plasma/cyclone.toml"},
                       {"Zonal flow", "A flow rings, and settles", "plasma/zonal_flow.toml"},
                       {"Orbits", "Trapped, passing and lost ions", "plasma/orbits.toml"}}}}};
    return kind;
}

}  // namespace trine::viewer
