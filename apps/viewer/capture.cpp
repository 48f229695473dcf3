#include "apps/viewer/capture.h"

#include <future>

namespace trine::viewer {

namespace fs = std::filesystem;

Capture::~Capture() {
    end_video();
    std::promise<void> done;
    worker_.submit([&] { done.set_value(); });
    done.get_future().wait();
    if (const std::string error = worker_.take_error(); !error.empty()) fmt::print(stderr, "trine: {}\n", error);
}

fs::path Capture::next_name(const fs::path& document, std::string_view ending) {
    std::error_code failure;
    fs::create_directories(folder_, failure);
    if (failure) throw make_error("cannot make the folder {}: {}", folder_.string(), failure.message());
    for (int number = 1;; ++number) {
        fs::path name =
            (folder_ / fmt::format("{}-{:03}{}", document.stem().string(), number, ending)).lexically_normal();
        if (!fs::exists(fs::symlink_status(name, failure)) && named_.insert(name).second) return name;
    }
}

void Capture::start_video(const fs::path& document) {
    const engine::VideoSettings settings{next_name(document, ".mp4")};
    check(settings);
    video_ = std::make_shared<VideoJob>();
    video_->settings = settings;
}

void Capture::end_video() {
    if (!video_) return;
    worker_.submit([this, film = std::move(video_)] {
        if (!film->video || film->failed) return;
        film->video->finish();
        note_saved(film->settings.file);
    });
}

void Capture::note_saved(const fs::path& file) {
    const std::scoped_lock lock(mutex_);
    saved_.push_back(file);
}

// A frame is repeated for as long as it was on the screen, so the video keeps real time.
void Capture::film(const std::function<engine::Pixels()>& capture, VkExtent2D size) {
    constexpr int max_waiting = 4;
    if (video_->frames == 0) std::tie(video_->size, video_->began) = std::pair(size, Clock::now());
    if (size != video_->size || video_->failed) return end_video();
    const int due = 1 + int(video_->settings.fps * std::chrono::duration<double>(Clock::now() - video_->began).count());
    if (due == video_->frames || video_->waiting >= max_waiting) return;

    ++video_->waiting;
    worker_.submit([film = video_, pixels = capture(), repeats = due - std::exchange(video_->frames, due)] {
        if (film->failed) return;
        try {
            if (!film->video) film->video.emplace(film->settings, pixels.width, pixels.height);
            for (int i = 0; i < repeats; ++i) film->video->append(pixels);
        } catch (...) {
            film->failed = true;
            throw;
        }
        --film->waiting;
    });
}

void Capture::take(Compositor& compositor, const ImDrawList& list, const ui::Box& part, bool is_fine) {
    if (part.width() < 1 || part.height() < 1) return;
    const VkRect2D area{{int(part.left), int(part.top)}, {std::uint32_t(part.width()), std::uint32_t(part.height())}};
    const std::array lists{&list};
    const auto capture = [&] { return compositor.capture(lists, area); };
    if (video_) film(capture, area.extent);
    if (!wants_screenshot() || !is_fine) return;
    worker_.submit([this, pixels = capture(), file = std::exchange(screenshot_, {})] {
        engine::write_png(pixels, file);
        note_saved(file);
    });
}

void Capture::report(Notices& notices) {
    if (const std::string error = worker_.take_error(); !error.empty()) notices.fail("Could not save", error);
    const std::scoped_lock lock(mutex_);
    for (const fs::path& file : std::exchange(saved_, {})) notices.tell("Saved " + file.string());
}

}  // namespace trine::viewer
