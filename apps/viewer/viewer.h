// The desktop viewer. docs/viewer.md is its manual.
#pragma once

#include <functional>

#include "apps/viewer/request.h"

namespace trine::viewer {

struct Options {
    Request request;  ///< with no files, for the start screen
    int width = 1360, height = 860;
    std::optional<float> scale;
    std::filesystem::path out = ".";  ///< for screenshots, video and recordings
};

/// Returns once the window is closed, or `interrupted` says so. Throws Error if there is no display.
void view(const Options& options, const std::function<bool()>& interrupted);

}  // namespace trine::viewer
