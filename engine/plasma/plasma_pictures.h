// Pictures and video of a plasma's run.
#pragma once

#include "engine/picture_settings.h"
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
    /// With a video's frames.
    [[nodiscard]] std::size_t count() const;

    /// Tells `progress` how many pictures have been drawn.
    PictureOutcome write(const std::function<void(std::size_t)>& progress);

private:
    struct Page {
        std::string name;
        std::vector<const Panel*> panels;
        std::optional<std::uint64_t> step;
    };

    /// Pages that go to the same files.
    struct Album {
        PictureFiles files;
        std::vector<Page> pages;
    };

    const Panel& panel(const std::string& name);
    std::vector<const Panel*> worth_showing(const std::vector<std::string>& names);
    void add_pages(Album& album, std::string_view prefix, const std::vector<const Panel*>& panels) const;
    void plan_usual_pictures(const PictureFiles& files);
    void draw(const Page& page, Picture& picture) const;

    PictureSettings settings_;
    PlasmaReader run_;
    std::vector<std::uint64_t> steps_;
    std::map<std::string, Panel> panels_;
    std::vector<Album> albums_;
};

}  // namespace trine::engine
