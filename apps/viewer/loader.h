// Opens documents, and closes them, without ever holding up the window. It opens one again when its files change.
#pragma once

#include <list>

#include "apps/viewer/document.h"
#include "engine/playback/dependencies.h"

namespace trine::viewer {

class Loader {
public:
    Loader(const Gpu& gpu, std::function<void()> wake) : gpu_(gpu), wake_(std::move(wake)) {}
    ~Loader() { cancel(); }

    /// It gives up any that is loading.
    void open(Request request);
    void cancel();
    /// Stops watching.
    void forget() { open_ = failed_ = std::nullopt; }
    void forget_failure() { failed_.reset(); }
    /// Waits for its threads, elsewhere.
    void close(std::unique_ptr<Document> document);

    [[nodiscard]] bool is_loading() const { return job_.has_value(); }
    /// Call it in every frame of the window. Returns a document once it is ready.
    std::unique_ptr<Document> collect(Notices& notices);
    /// What was last opened, or tried in vain, if its files have changed since and are now at rest.
    std::optional<Request> changed();
    void draw_progress(const ui::Box& over);

private:
    using Clock = std::chrono::steady_clock;

    struct Outcome {
        std::unique_ptr<Document> document;
        std::string error;
        engine::Stamps stamps;
    };

    struct Job {
        Request request;
        std::shared_ptr<Progress> progress;
        std::future<Outcome> outcome;
        Clock::time_point began;
    };

    struct Watch {
        Request request;
        engine::Stamps loaded, seen;
    };

    const Gpu& gpu_;
    std::function<void()> wake_;
    std::optional<Job> job_;
    std::list<std::future<void>> leftovers_;
    std::optional<Watch> open_, failed_;
    Clock::time_point next_look_;
};

}  // namespace trine::viewer
