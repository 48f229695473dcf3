// Writes a series of pictures to files on background threads, while the caller draws the next.
#pragma once

#include <atomic>
#include <functional>
#include <future>
#include <optional>
#include <span>

#include "engine/pictures/video.h"

namespace trine::engine {

struct PictureFiles {
    std::filesystem::path folder;  ///< of the PNG and depth files; none are written if it is empty
    bool alpha = false, depth = false;
    VideoSettings video;  ///< none is written if its file is empty
    OverwriteGuard guard;

    [[nodiscard]] PictureFiles without_video() const { return {folder, alpha, depth, {}, guard}; }
    [[nodiscard]] PictureFiles only_video() const { return {.video = video, .guard = guard}; }
    /// Makes inputs of the photographs that these cameras took.
    void protect_photographs(const CameraFile& cameras);
};

/// The pictures of a sequence are named PREFIX_NUMBER, and replace the whole of an earlier sequence with that prefix.
enum class Naming { cameras, sequence };

struct PictureOutcome {
    double seconds = 0;
    std::uintmax_t bytes = 0;
    std::size_t blank = 0;  ///< pictures in which no splat is visible
    /// Files that are named like the sequence's, and are not ours to remove.
    std::vector<std::filesystem::path> strays;
};

/// Throws InputError if the folder or the video cannot be written. It writes nothing.
void check(const PictureFiles& files);

class PictureWriter {
public:
    /// Expects one picture for each camera, in order. Throws InputError before it writes anything.
    PictureWriter(PictureFiles files, std::span<const Camera> cameras, Naming naming);
    PictureWriter(const PictureWriter&) = delete;
    PictureWriter& operator=(const PictureWriter&) = delete;
    ~PictureWriter();

    /// Calls `draw` to fill the next picture, whose rgba is already sized. Blocks only if every slot is being written.
    void write(const std::function<void(Picture&)>& draw);
    /// Waits for every file, removes what is left of an earlier render, and adds to the outcome's bytes and strays.
    void finish(PictureOutcome& outcome);

private:
    struct Slot {
        Picture picture;
        std::shared_future<void> written;
    };

    void write_files(const Picture& picture, const std::string& name, const std::shared_future<void>& previous);
    void remove_outdated(std::vector<std::filesystem::path>& strays) const;
    [[nodiscard]] std::filesystem::path path_of(const std::string& name, std::string_view ending) const;

    PictureFiles files_;
    Naming naming_;
    std::span<const Camera> cameras_;
    std::vector<std::string> names_;
    std::optional<Video> video_;
    std::atomic<std::uintmax_t> bytes_ = 0;
    std::size_t count_ = 0;
    std::vector<Slot> slots_;  ///< a ring, with a thread for each picture that is being written
};

}  // namespace trine::engine
