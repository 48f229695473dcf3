// Figures of plots, to be written as pictures or as a video.
#pragma once

#include "engine/kind/console.h"
#include "engine/pictures/picture_settings.h"
#include "engine/plots/plot.h"

namespace trine::engine {

/// Figures of one size that go to the same folder or video. Each is built only when it is drawn.
struct FigureSet {
    struct Page {
        std::string name;
        std::function<plots::Figure()> figure;
    };

    PictureFiles files;
    int width = 0, height = 0;
    std::vector<Page> pages;
};

/// The options of `trine render` that apply only to pictures taken by a camera, and so not to plots.
std::vector<std::string> camera_options();

/// Adds a note if the user chose a device, which plots do not use.
void note_that_plots_use_the_cpu(const DeviceChoice& device, Console& console);

/// Throws InputError for settings with which no plot can be drawn.
PictureSettings checked_for_plots(const PictureSettings& settings);

/// At most `count` evenly spaced items, always including the last. Without a count, all of them.
template <class T>
std::vector<T> choose_evenly(const std::vector<T>& all, std::optional<int> count) {
    if (!count || *count >= std::ssize(all)) return all;
    std::vector<T> chosen(*count, all.back());
    for (int i = 0; i + 1 < *count; ++i) chosen[i] = all[std::lround(double(all.size() - 1) * i / (*count - 1))];
    return chosen;
}

struct FigureSets {
    std::vector<FigureSet> all;

    /// Draws and writes every page, with a progress bar and a report. `files` names the output for that report.
    void write(const PictureFiles& files, Console& console) const;
};

}  // namespace trine::engine
