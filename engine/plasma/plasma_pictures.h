// Pictures and video of a plasma's run.
#pragma once

#include "engine/pictures/figure_sets.h"
#include "engine/plasma/panels.h"

namespace trine::engine {

class PlasmaPictures {
public:
    /// `shown` names the panels of each picture, or is empty for the usual pictures. Reads all that will be drawn, and
    /// writes nothing.
    PlasmaPictures(const PictureSettings& settings, const std::vector<std::string>& shown);
    PlasmaPictures(const PlasmaPictures&) = delete;
    PlasmaPictures& operator=(const PlasmaPictures&) = delete;

    [[nodiscard]] const PlasmaReader& run() const { return run_; }
    [[nodiscard]] const Albums& albums() const { return albums_; }

private:
    const Panel& panel(const std::string& name);
    std::vector<const Panel*> worth_showing(const std::vector<std::string>& names);
    Album& add_album(const PictureFiles& files);
    void add_pages(Album& album, std::string_view prefix, const std::vector<const Panel*>& panels) const;
    void plan_usual_pictures(const PictureFiles& files);
    [[nodiscard]] plots::Figure figure(const std::vector<const Panel*>& panels,
                                       std::optional<std::uint64_t> step) const;

    PictureSettings settings_;
    PlasmaReader run_;
    std::vector<std::uint64_t> steps_;
    std::map<std::string, Panel> panels_;
    Albums albums_;
};

}  // namespace trine::engine
