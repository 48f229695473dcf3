#include "engine/pictures/render_report.h"

#include <algorithm>

namespace trine::engine {
namespace {

/// Opening a GPU a second time is slow, so GPUs are only listed. The CPU is opened, to learn its number of threads.
DeviceInfo info_of(const DeviceChoice& device) {
    const Backend backend = device.backend.value_or(Backend::cpu);
    if (backend == Backend::cpu) return open_device(device)->info();
    const std::vector<DeviceInfo> all = survey(backend).devices;
    return *std::ranges::find(all, device.index.value_or(0), &DeviceInfo::index);
}

}  // namespace

void announce_pictures(std::string_view subject, std::size_t count, std::string_view source_of_cameras,
                       const DeviceChoice& device, Console& console) {
    console.say("{}, {} from {}, on {}", subject, counted(count, "picture"), source_of_cameras,
                described(info_of(device)));
}

PictureOutcome write_and_report(const WritePictures& write, std::size_t count, const PictureFiles& files,
                                Console& console) {
    const std::unique_ptr<ProgressBar> bar = console.progress_bar(count, "picture");
    PictureOutcome outcome = write([&](std::size_t done) { bar->show(done); });
    const std::string folder = files.folder, video = files.video.file;
    console.say("Took {:.3g} s with writing: {}", outcome.seconds,
                rounded(double(count) / outcome.seconds, "pictures/s"));
    console.say("Wrote {}{}{}: {}, {}", folder, folder.empty() || video.empty() ? "" : " and ", video,
                counted(count, "picture"), rounded(double(outcome.bytes), "B"));
    if (!outcome.strays.empty()) {
        console.say("warning: {} also has {} of such a name that this render did not make, such as {}", folder,
                    counted(outcome.strays.size(), "file"), outcome.strays.front().filename().string());
    }
    return outcome;
}

}  // namespace trine::engine
