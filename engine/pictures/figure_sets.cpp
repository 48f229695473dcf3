#include "engine/pictures/figure_sets.h"

#include "engine/pictures/render_report.h"
#include "foundation/error.h"
#include "foundation/stopwatch.h"

namespace trine::engine {

PictureSettings checked_for_plots(const PictureSettings& settings) {
    constexpr int min_width = 320, min_height = 180;
    check(settings.files);
    if (settings.subjects.size() > 1) throw input_error("a run of plots is drawn alone");
    const ViewOptions& size = settings.orbit.view;
    if (size.width < min_width || size.height < min_height)
        throw input_error("plots need a --size of at least {}x{}", min_width, min_height);
    return settings;
}

std::vector<std::string> camera_options() {
    return {"--alpha", "--depth", "--cameras", "--camera", "--fov", "--up", "--distance", "--near", "--background"};
}

void note_that_plots_use_the_cpu(const DeviceChoice& device, Console& console) {
    if (device.backend.value_or(Backend::cpu) != Backend::cpu || device.index)
        console.say("note: plots are drawn on the CPU, whatever the backend");
}

namespace {

PictureOutcome write_pages(const std::vector<FigureSet>& all, const std::function<void(std::size_t)>& progress) {
    const Stopwatch watch;
    PictureOutcome outcome;
    std::size_t done = 0;
    for (const FigureSet& set : all) {
        std::vector<Camera> sheets;
        for (const FigureSet::Page& page : set.pages) sheets.push_back({page.name, set.width, set.height});
        PictureWriter writer(set.files, sheets, Naming::sequence);
        for (const FigureSet::Page& page : set.pages) {
            writer.write([&](Picture& picture) {
                plots::Canvas canvas(picture.rgba, set.width, set.height);
                plots::draw(page.figure(), canvas);
            });
            progress(++done);
        }
        writer.finish(outcome);
    }
    outcome.seconds = watch.seconds();
    return outcome;
}

}  // namespace

void FigureSets::write(const PictureFiles& files, Console& console) const {
    std::size_t pages = 0;
    for (const FigureSet& set : all) pages += set.pages.size();
    write_and_report([this](const auto& progress) { return write_pages(all, progress); }, pages, files, console);
}

}  // namespace trine::engine
