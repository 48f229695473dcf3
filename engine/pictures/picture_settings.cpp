#include "engine/pictures/picture_settings.h"

#include "foundation/error.h"
#include "splatting/cameras/orbit.h"

namespace trine::engine {

PictureSettings checked(PictureSettings settings) {
    constexpr double orbit_seconds = 6;  // in a video
    constexpr int max_frames = 100'000;
    check(settings.files);
    if (!settings.files.video.file.empty())
        settings.orbit.frames = int(std::ceil(orbit_seconds * settings.files.video.fps));
    settings.orbit.frames = settings.frames.value_or(settings.orbit.frames);
    if (settings.orbit.frames > max_frames)
        throw input_error("there may be at most {} frames, not {}", max_frames, settings.orbit.frames);
    if (!settings.cameras) splatting::check(settings.orbit);
    if (settings.near && !(*settings.near > 0 && std::isfinite(*settings.near))) {
        throw input_error("near must be positive, and is {}", *settings.near);
    }
    return settings;
}

}  // namespace trine::engine
