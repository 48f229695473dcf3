// Opens and closes documents on background threads, and reopens one when its files change.
#pragma once

#include <list>

#include "apps/viewer/document.h"
#include "engine/playback/dependencies.h"

namespace trine::viewer {

class Loader {
public:
    Loader(const Gpu& gpu, std::function<void()> wake) : gpu_(gpu), wake_(std::move(wake)) {}
    ~Loader() { cancel(); }

    /// Cancels any load that is in progress.
    void open(Request request);
    void cancel();
    /// Stops watching files for changes.
    void forget() { open_ = failed_ = std::nullopt; }
    void forget_failure() { failed_.reset(); }
    /// Destroys the document on a background thread, since joining its threads may take a while.
    void close(std::unique_ptr<Document> document);

    [[nodiscard]] bool is_loading() const { return job_.has_value(); }
    /// Call it in every frame of the window. Returns a document once it is ready.
    std::unique_ptr<Document> collect(Notices& notices);
    /// The request that was last opened or that last failed, if its files have changed since and have now stopped
    /// changing.
    std::optional<Request> changed();
    void draw_progress(const ui::Box& over);

private:
    using Clock = std::chrono::steady_clock;

    struct Outcome {
        std::unique_ptr<Document> document;
        std::string error;
        engine::FileTimes file_times;
    };

    struct Job {
        Request request;
        std::shared_ptr<Progress> progress;
        std::future<Outcome> outcome;
        Clock::time_point began;
    };

    struct Watch {
        Request request;
        engine::FileTimes loaded, seen;
    };

    const Gpu& gpu_;
    std::function<void()> wake_;
    std::optional<Job> job_;
    std::list<std::future<void>> cleanups_;
    std::optional<Watch> open_, failed_;
    Clock::time_point next_look_;
};

}  // namespace trine::viewer
