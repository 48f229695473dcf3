// Pictures and video of a plasma's run.
#pragma once

#include "engine/pictures/figure_sets.h"
#include "engine/plasma/panels.h"

namespace trine::engine {

class PlasmaPictures {
public:
    /// `shown` names the panels of each picture, or is empty for the default pictures. It reads all that will be drawn,
    /// and writes nothing.
    PlasmaPictures(const PictureSettings& settings, const std::vector<std::string>& shown);
    PlasmaPictures(const PlasmaPictures&) = delete;
    PlasmaPictures& operator=(const PlasmaPictures&) = delete;

    [[nodiscard]] const PlasmaReader& run() const { return run_; }
    [[nodiscard]] const FigureSets& figure_sets() const { return figure_sets_; }

private:
    const Panel& panel(const std::string& name);
    std::vector<const Panel*> non_blank_panels(const std::vector<std::string>& names);
    FigureSet& add_set(const PictureFiles& files);
    void add_pages(FigureSet& set, std::string_view prefix, const std::vector<const Panel*>& panels) const;
    void plan_default_pictures(const PictureFiles& files);
    [[nodiscard]] plots::Figure figure(const std::vector<const Panel*>& panels,
                                       std::optional<std::uint64_t> step) const;

    PictureSettings settings_;
    PlasmaReader run_;
    std::vector<std::uint64_t> steps_;
    std::map<std::string, Panel> panels_;
    FigureSets figure_sets_;
};

}  // namespace trine::engine
