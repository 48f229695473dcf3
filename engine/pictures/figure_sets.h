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

/// At most so many, of which one is the last; or all.
template <class T>
std::vector<T> choose_evenly(const std::vector<T>& all, std::optional<int> count) {
    if (!count || *count >= std::ssize(all)) return all;
    std::vector<T> chosen(*count, all.back());
    for (int i = 0; i + 1 < *count; ++i) chosen[i] = all[std::lround(double(all.size() - 1) * i / (*count - 1))];
    return chosen;
}

struct Albums {
    std::vector<Album> all;

    /// With a video's frames.
    [[nodiscard]] std::size_t count() const;
    /// Tells `progress` how many pictures have been drawn.
    PictureOutcome write(const std::function<void(std::size_t)>& progress) const;
};

}  // namespace trine::engine
