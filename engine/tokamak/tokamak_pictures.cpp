#include "engine/tokamak/tokamak_pictures.h"

#include "engine/plots/lettering.h"
#include "engine/tokamak/figures.h"

namespace trine::engine {
namespace {

constexpr int wide_width = 1680, wide_height = 600;  // for three plots in a row

/// The pictures have the requested size, or else one that suits the run's figures.
FigureSet empty_set(const TokamakReader& run, const PictureSettings& settings, const PictureFiles& files) {
    if (settings.resolution.width == 0 && !run.has_orbits()) return {files, wide_width, wide_height};
    return {files, settings.orbit.view.width, settings.orbit.view.height};
}

FigureSets plan_orbits(const TokamakReader& run, const PictureSettings& settings) {
    if (!settings.files.video.file.empty()) throw input_error("--video does not apply to a run of orbits");
    FigureSet set = empty_set(run, settings, settings.files);
    set.pages.push_back({"orbits", [&run] { return orbits_figure(plots::verbatim(run.name()), run.orbits()); }});
    return {{set}};
}

FigureSets plan_modes(const TokamakReader& run, const PictureSettings& settings) {
    const auto mesh = std::make_shared<const MeshRecord>(run.mesh());
    const std::string title = plots::verbatim(run.name());
    FigureSet stills = empty_set(run, settings, settings.files.without_video());
    FigureSet film = empty_set(run, settings, settings.files.only_video());
    for (const ModeRecord& mode : run.modes()) {
        const auto figure_at = [&run, &mode, mesh, title, rows = stills.height](std::int64_t step) {
            return mode_figure(title, *mesh, mode, run.potential(mode, step, mesh->mesh), rows);
        };
        stills.pages.push_back({fmt::format("n{}", mode.n), std::bind_front(figure_at, mode.history.back().step)});
        for (const std::int64_t step : choose_evenly(run.potentials(mode), settings.frames))
            film.pages.push_back({"frame", std::bind_front(figure_at, step)});
    }
    if (std::ranges::count_if(run.modes(), [](const ModeRecord& mode) { return mode.n != 0; }) > 1)
        stills.pages.push_back({"spectrum", [&run, title] { return spectrum_figure(title, run.modes()); }});

    FigureSets figure_sets;
    if (!stills.files.folder.empty()) figure_sets.all.push_back(std::move(stills));
    if (!film.files.video.file.empty()) figure_sets.all.push_back(std::move(film));
    return figure_sets;
}

}  // namespace

FigureSets plan_pictures(const TokamakReader& run, const PictureSettings& settings) {
    checked_for_plots(settings);
    if (settings.frames && settings.files.video.file.empty())
        throw input_error("for a tokamak's run, --frames needs --video");
    if (run.has_orbits()) return plan_orbits(run, settings);
    if (run.modes().empty()) throw input_error("{} has nothing to draw yet", run.folder().string());
    return plan_modes(run, settings);
}

}  // namespace trine::engine
