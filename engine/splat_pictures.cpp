#include "engine/splat_pictures.h"

#include <chrono>

#include "compute/error.h"
#include "splatting/cameras/orbit.h"
#include "trine/splat_files.h"

namespace trine::engine {
namespace {

SplatPictureSettings checked(SplatPictureSettings settings) {
    check(settings.files);
    if (!settings.cameras) splatting::check(settings.orbit);
    if (settings.near && !(*settings.near > 0 && std::isfinite(*settings.near))) {
        throw input_error("near must be positive, and is {}", *settings.near);
    }
    settings.look.depth = settings.files.depth;
    return settings;
}

bool is_blank(const Picture& picture) {
    for (std::size_t alpha = 3; alpha < picture.rgba.size(); alpha += 4) {
        if (picture.rgba[alpha] > 0) return false;
    }
    return true;
}

}  // namespace

SplatPictures::SplatPictures(SplatPictureSettings settings)
    : settings_(checked(std::move(settings))),
      cameras_(settings_.cameras ? load_cameras(*settings_.cameras, settings_.resolution) : CameraFile()),
      renderer_(settings_.device) {
    load_scenes();
    for (Camera& camera : cameras_.cameras) camera.near = settings_.near.value_or(camera.near);
}

/// The host holds one file's splats at a time.
void SplatPictures::load_scenes() {
    splatting::Subject subject;
    for (const std::filesystem::path& path : settings_.scenes) {
        SplatFile file = load_splats(path);
        if (file.dropped > 0) {
            file.notes.push_back(fmt::format("dropped {} of its {} splats, whose numbers are not valid", file.dropped,
                                             file.dropped + file.splats.size()));
        }
        for (const std::string& note : file.notes) cameras_.notes.push_back(path.string() + ": " + note);
        renderer_.add(file.splats);
        splats_ += file.splats.size();
        if (!settings_.cameras) std::ranges::copy(splatting::subject_of(file.splats), std::back_inserter(subject));
    }
    if (settings_.cameras) return;

    splatting::Orbit path = splatting::orbit_around(std::move(subject), settings_.orbit);
    cameras_.cameras = std::move(path.cameras);
    cameras_.format = fmt::format("an orbit{} at distance {:.3g}", path.indoors ? " inside a room" : "", path.distance);
}

SplatPictures::Outcome SplatPictures::write(const std::function<void(std::size_t)>& progress) {
    const auto start = std::chrono::steady_clock::now();
    Outcome outcome;
    PictureWriter writer(settings_.files, cameras());
    for (std::size_t done = 0; done < cameras().size(); progress(++done)) {
        writer.write([&](Picture& picture) {
            renderer_.render(picture.camera, settings_.look);
            picture.background = settings_.look.background;
            renderer_.read(Layer::rgba, picture.rgba);
            outcome.blank += is_blank(picture);
            if (!settings_.look.depth) return;
            renderer_.read(Layer::expected_depth, picture.expected_depth);
            renderer_.read(Layer::median_depth, picture.median_depth);
        });
    }
    outcome.bytes = writer.finish();
    outcome.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    return outcome;
}

}  // namespace trine::engine
