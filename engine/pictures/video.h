// Video, which the ffmpeg program encodes.
#pragma once

#include <sys/types.h>

#include "engine/pictures/picture.h"
#include "foundation/atomic_files.h"

namespace trine::engine {

struct VideoSettings {
    std::filesystem::path file;
    double fps = 30;
};

/// Throws InputError for an unknown extension or an invalid frame rate, or if there is no ffmpeg.
void check(const VideoSettings& settings);

extern const OutputType video_output;

/// The file appears when `finish` returns, or not at all.
class Video {
public:
    Video(const VideoSettings& settings, int width, int height);
    Video(const Video&) = delete;
    Video& operator=(const Video&) = delete;
    ~Video();

    /// The frame is RGB, at the video's size.
    void append(const Pixels& frame);
    void finish();

private:
    /// A file descriptor.
    struct Handle {
        Handle() = default;
        Handle(const Handle&) = delete;
        Handle& operator=(const Handle&) = delete;
        ~Handle();

        int number = -1;
    };

    /// Closes ffmpeg's input and waits for it. Throws Error, with ffmpeg's log, unless it encoded every frame.
    void wait(bool had_every_frame);

    std::filesystem::path file_;
    std::optional<UnfinishedFile> output_;
    Handle frames_, log_;
    pid_t process_ = 0;
};

}  // namespace trine::engine
