#include "apps/viewer/loader.h"

namespace trine::viewer {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using ui::px;

constexpr auto watch_period = 300ms, quiet_loading = 150ms;

template <class T>
bool is_ready(const std::future<T>& future) {
    return future.wait_for(0s) == std::future_status::ready;
}

/// The absolute path, without any trailing slash.
fs::path absolute_name(const fs::path& file) {
    std::error_code ignored;
    const fs::path whole = fs::absolute(file, ignored).lexically_normal();
    return whole.has_filename() ? whole : whole.parent_path();
}

std::vector<fs::path> files_of(const Request& request) {
    std::vector<fs::path> files = request.files;
    for (const auto& [name, value] : request.arguments.values) {
        if (const auto* file = std::get_if<fs::path>(&value); file != nullptr && !file->empty()) files.push_back(*file);
    }
    return files;
}

}  // namespace

void Loader::open(Request request) {
    cancel();
    std::ranges::transform(request.files, request.files.begin(), absolute_name);
    const auto progress = std::make_shared<Progress>();
    const auto load = [this, request, progress] {
        Outcome outcome{.file_times = engine::file_times_with_dependencies(files_of(request))};
        splatting::read_meter = &progress->meter;
        try {
            outcome.document = std::make_unique<Document>(request, gpu_, wake_, *progress);
            outcome.file_times.merge(engine::file_times_with_dependencies(outcome.document->content().other_files));
        } catch (const std::bad_alloc&) {
            outcome.error = "the host is out of memory";
        } catch (const std::exception& error) {
            outcome.error = error.what();
        }
        splatting::read_meter = nullptr;
        // A run that has no frames yet may soon have some, so watch its folder.
        if (!outcome.document) outcome.file_times.merge(engine::refresh_file_times({{request.files.front(), {}}}));
        return outcome;
    };
    job_ = {request, progress, std::async(std::launch::async, load), Clock::now()};
}

void Loader::cancel() {
    if (!job_) return;
    job_->progress->meter.cancelled = true;
    cleanups_.push_back(
        std::async(std::launch::async, [outcome = std::move(job_->outcome)]() mutable { outcome.get(); }));
    job_.reset();
}

void Loader::close(std::unique_ptr<Document> document) {
    if (document)
        cleanups_.push_back(std::async(std::launch::async, [own = std::move(document)]() mutable { own.reset(); }));
}

std::unique_ptr<Document> Loader::collect(Notices& notices) {
    cleanups_.remove_if(is_ready<void>);
    if (!job_ || !is_ready(job_->outcome)) return nullptr;
    Outcome outcome = job_->outcome.get();
    const Request request = std::move(job_->request);
    job_.reset();
    (outcome.document ? open_ : failed_) = {request, outcome.file_times, outcome.file_times};
    if (outcome.document) {
        failed_.reset();
        notices.dismiss();
    } else {
        notices.fail("Could not open " + request.files.front().filename().string(), outcome.error);
    }
    return std::move(outcome.document);
}

std::optional<Request> Loader::changed() {
    if (job_ || Clock::now() < next_look_) return std::nullopt;
    next_look_ = Clock::now() + watch_period;
    std::optional<Request> found;
    for (std::optional<Watch>* watch : {&failed_, &open_}) {
        if (!*watch) continue;
        auto& [request, loaded, seen] = **watch;
        const engine::FileTimes now = engine::refresh_file_times(seen);
        if (std::exchange(seen, now) != now || std::exchange(loaded, now) == now) continue;
        found = request;
    }
    return found;
}

void Loader::draw_progress(const ui::Box& over) {
    if (!job_ || Clock::now() - job_->began < quiet_loading) return;
    ui::card("loading", over.centre(), {0.5f, 0.5f}, px(380), [this] {
        const Progress& progress = *job_->progress;
        const double opened = double(progress.meter.opened), read = double(progress.meter.read);
        const double share = progress.share >= 0 ? progress.share.load() : read < opened ? read / opened : -1;
        ui::paragraph(fmt::format("{} {}", progress.phase.load(), job_->request.files.front().filename().string()),
                      ui::text);

        const ImVec2 corner = ImGui::GetCursorScreenPos();
        const float width = ImGui::GetContentRegionAvail().x,
                    sweep = 0.375f * float(1 - std::cos(3 * ImGui::GetTime()));
        const auto fill = [&](float from, float to, ImU32 colour) {
            ImGui::GetWindowDrawList()->AddRectFilled({corner.x + from * width, corner.y},
                                                      {corner.x + to * width, corner.y + px(6)}, colour, px(3));
        };
        fill(0, 1, ui::raised);
        share >= 0 ? fill(0, float(share), ui::accent) : fill(sweep, sweep + 0.25f, ui::accent);
        ImGui::Dummy({width, px(8)});
        if (ui::button("Cancel")) return cancel();
        if (share < 0) return;
        ImGui::SameLine();
        ui::write(fmt::format("{:.0f}%", 100 * share), ui::faint);
    });
}

}  // namespace trine::viewer
