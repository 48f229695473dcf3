// What `trine render` tells its user, whatever it draws.
#pragma once

#include "engine/kind/console.h"
#include "engine/pictures/picture_settings.h"

namespace trine::engine {

/// "120 splats, 24 pictures from an orbit, on cpu (...)".
void announce_pictures(std::string_view subject, std::size_t count, std::string_view source_of_cameras,
                       const DeviceChoice& device, Console& console);

/// Draws and writes the pictures, calling its argument with the number that are done.
using WritePictures = std::function<PictureOutcome(const std::function<void(std::size_t)>&)>;

/// Calls `write` with a progress bar, and then reports the time and the files.
PictureOutcome write_and_report(const WritePictures& write, std::size_t count, const PictureFiles& files,
                                Console& console);

}  // namespace trine::engine
