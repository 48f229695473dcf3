#include "engine/plasma/plasma_pictures.h"

#include <fmt/ranges.h>

#include "engine/output/json.h"

namespace trine::engine {
namespace {

using Names = std::vector<std::string>;

Names field_names(const PlasmaReader& run) {
    Names names;
    for (const std::string& field : run.layout().fields)
        std::ranges::move(components_of(field), std::back_inserter(names));
    return names;
}

Names histogram_names(const PlasmaReader& run) {
    Names names;
    for (const auto& histogram : run.layout().histograms) names.push_back(histogram.first);
    return names;
}

Names coordinate_names(const PlasmaReader& run) {
    Names names(axis_names.begin(), axis_names.begin() + std::ssize(run.layout().cells));
    names.insert(names.end(), {"ux", "uy", "uz"});
    return names;
}

Names default_phase_names(const PlasmaReader& run) {
    Names names;
    for (const Names& kind : run.layout().kinds) {
        for (const char* plane : {"x:ux", "ux:uy"}) names.push_back(fmt::format("{}:{}", fmt::join(kind, "+"), plane));
    }
    return names;
}

Names split(const std::string& text, char separator) {
    Names parts(1);
    for (const char letter : text) letter == separator ? void(parts.emplace_back()) : parts.back().push_back(letter);
    return parts;
}

/// Whether every name is known, and none is repeated.
bool are_among(const Names& names, const Names& known) {
    return std::ranges::all_of(names, [&](const std::string& name) {
        return std::ranges::count(known, name) > 0 && std::ranges::count(names, name) == 1;
    });
}

InputError no_such_panel(const PlasmaReader& run, const std::string& name) {
    Names known = field_names(run);
    for (const Names& more : {histogram_names(run), history_plot_names(run.columns())})
        known.insert(known.end(), more.begin(), more.end());
    for (const std::string& species : run.layout().particles) known.push_back(species + ":A:B");
    const std::string coordinates =
        fmt::format(", where A and B are two of {}", fmt::join(coordinate_names(run), ", "));
    return input_error("cannot show '{}': {} has {}{}", name, run.folder().string(), fmt::join(known, ", "),
                       run.layout().particles.empty() ? "" : coordinates);
}

Panel make_panel(const PlasmaReader& run, const std::string& name, Steps steps) {
    if (are_among({name}, field_names(run)) || run.layout().histograms.contains(name))
        return field_panel(run, name, steps);
    if (std::optional<Panel> history = history_panel(history_of(run), name)) return std::move(*history);
    const Names parts = split(name, ':'), species = split(parts[0], '+');
    if (parts.size() == 3 && are_among(species, run.layout().particles) &&
        are_among({parts[1], parts[2]}, coordinate_names(run))) {
        return phase_panel(run, species, {parts[1], parts[2]}, steps);
    }
    throw no_such_panel(run, name);
}

}  // namespace

PlasmaPictures::PlasmaPictures(const PictureSettings& settings, const Names& shown)
    : settings_(checked_for_plots(settings)),
      run_(settings.subjects.front()),
      steps_(choose_evenly(run_.snapshots(), settings.frames)) {
    if (shown.empty()) {
        plan_default_pictures(settings.files);
    } else {
        std::vector<const Panel*> panels;
        for (const std::string& name : shown) panels.push_back(&panel(name));
        add_pages(add_set(settings.files), "frame", panels);
    }
    for (const FigureSet& set : figure_sets_.all) {
        if (!set.pages.empty()) continue;
        throw input_error("{} has nothing to draw{}", run_.folder().string(), run_.summary() ? "" : " yet");
    }
}

const Panel& PlasmaPictures::panel(const std::string& name) {
    if (!panels_.contains(name)) panels_[name] = make_panel(run_, name, steps_);
    return panels_[name];
}

std::vector<const Panel*> PlasmaPictures::non_blank_panels(const Names& names) {
    std::vector<const Panel*> panels;
    for (const std::string& name : names) {
        if (!panel(name).is_blank) panels.push_back(&panel(name));
    }
    return panels;
}

FigureSet& PlasmaPictures::add_set(const PictureFiles& files) {
    return figure_sets_.all.emplace_back(FigureSet{files, settings_.orbit.view.width, settings_.orbit.view.height});
}

void PlasmaPictures::add_pages(FigureSet& set, std::string_view prefix, const std::vector<const Panel*>& panels) const {
    if (panels.empty()) return;
    for (const std::uint64_t step : steps_)
        set.pages.push_back({fmt::format("{}_{:06}", prefix, step), [=, this] { return figure(panels, step); }});
}

void PlasmaPictures::plan_default_pictures(const PictureFiles& files) {
    Names of_plasma = field_names(run_), of_species = of_plasma, histories = history_plot_names(run_.columns());
    const auto is_moment = [](const std::string& name) { return name.find('_') != name.npos; };
    std::erase_if(of_plasma, is_moment);
    std::erase_if(of_species, std::not_fn(is_moment));
    std::erase_if(histories,
                  [](const std::string& name) { return name.starts_with("track.") || name.starts_with("probe."); });
    const std::vector<const Panel*> fields = non_blank_panels(of_plasma),
                                    phase = non_blank_panels(default_phase_names(run_));
    if (!files.folder.empty()) {
        FigureSet& set = add_set(files.without_video());
        add_pages(set, "fields", fields);
        add_pages(set, "phase", phase);
        add_pages(set, "species", non_blank_panels(of_species));
        add_pages(set, "histograms", non_blank_panels(histogram_names(run_)));
        const std::vector<const Panel*> history = non_blank_panels(histories);
        if (!history.empty()) set.pages.push_back({"history", [=, this] { return figure(history, {}); }});
    }
    if (files.video.file.empty()) return;
    std::vector<const Panel*> all = fields;
    for (const auto& more : {phase, non_blank_panels({"energy"})}) all.insert(all.end(), more.begin(), more.end());
    add_pages(add_set(files.only_video()), "frame", all);
}

plots::Figure PlasmaPictures::figure(const std::vector<const Panel*>& panels, std::optional<std::uint64_t> step) const {
    const std::filesystem::path deck = run_.manifest().at("settings").value("deck", "");
    plots::Figure figure{plots::verbatim(deck.stem().string())};
    if (step) {
        const std::string time = unit_of(run_.layout(), &UnitNames::time).measure(double(*step) * run_.layout().dt);
        figure.remark = fmt::format("t = {}     step {}", time, *step);
    }
    for (const Panel* one : panels) figure.plots.push_back(one->plot(step));
    return figure;
}

}  // namespace trine::engine
