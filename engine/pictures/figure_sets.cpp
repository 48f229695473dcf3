#include "engine/pictures/figure_sets.h"

#include "foundation/error.h"
#include "foundation/stopwatch.h"

namespace trine::engine {

PictureSettings checked_for_plots(const PictureSettings& settings) {
    constexpr int least_width = 320, least_height = 180;
    check(settings.files);
    if (settings.subjects.size() > 1) throw input_error("a plasma's run is drawn alone");
    const ViewOptions& size = settings.orbit.view;
    if (size.width < least_width || size.height < least_height)
        throw input_error("plots need a --size of at least {}x{}", least_width, least_height);
    return settings;
}

std::size_t Albums::count() const {
    std::size_t pages = 0;
    for (const Album& album : all) pages += album.pages.size();
    return pages;
}

PictureOutcome Albums::write(const std::function<void(std::size_t)>& progress) const {
    const Stopwatch watch;
    PictureOutcome outcome;
    std::size_t done = 0;
    for (const Album& album : all) {
        std::vector<Camera> sheets;
        for (const Album::Page& page : album.pages) sheets.push_back({page.name, album.width, album.height});
        PictureWriter writer(album.files, sheets);
        for (const Album::Page& page : album.pages) {
            writer.write([&](Picture& picture) {
                plots::Canvas canvas(picture.rgba, album.width, album.height);
                plots::draw(page.figure(), canvas);
            });
            progress(++done);
        }
        outcome.bytes += writer.finish();
    }
    outcome.seconds = watch.seconds();
    return outcome;
}

}  // namespace trine::engine
