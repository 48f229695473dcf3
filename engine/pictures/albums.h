// Figures of plots, on their way to pictures or a video.
#pragma once

#include "engine/pictures/picture_settings.h"
#include "engine/plots/plot.h"

namespace trine::engine {

/// Pages of one size that go to the same files.
struct Album {
    struct Page {
        std::string name;
        std::function<plots::Figure()> figure;
    };

    PictureFiles files;
    int width = 0, height = 0;
    std::vector<Page> pages;
};

/// Throws InputError for what is plainly impossible.
PictureSettings checked_for_plots(const PictureSettings& settings);

struct Albums {
    std::vector<Album> all;

    /// With a video's frames.
    [[nodiscard]] std::size_t count() const;
    /// Tells `progress` how many pictures have been drawn.
    PictureOutcome write(const std::function<void(std::size_t)>& progress) const;
};

}  // namespace trine::engine
