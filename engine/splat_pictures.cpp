#include "engine/splat_pictures.h"

#include <chrono>

#include "compute/error.h"
#include "splatting/cameras/orbit.h"
#include "splatting/formats/notes.h"

namespace trine::engine {
namespace {

bool is_blank(const Picture& picture) {
    for (std::size_t alpha = 3; alpha < picture.rgba.size(); alpha += 4) {
        if (picture.rgba[alpha] > 0) return false;
    }
    return true;
}

}  // namespace

SplatPictures::SplatPictures(PictureSettings settings, const RenderOptions& look)
    : settings_(checked(std::move(settings))),
      look_(look),
      cameras_(settings_.cameras ? load_cameras(*settings_.cameras, settings_.resolution) : CameraFile()),
      renderer_(settings_.device) {
    look_.depth = settings_.files.depth;
    look_.background = settings_.background.value_or(Eigen::Vector3f::Zero());
    load_scenes();
    for (Camera& camera : cameras_.cameras) camera.near = settings_.near.value_or(camera.near);
}

/// The host holds one file's splats at a time.
void SplatPictures::load_scenes() {
    splatting::Subject subject;
    for (const std::filesystem::path& path : settings_.subjects) {
        const SplatFile file = load_splats(path);
        std::ranges::move(splatting::notes_on(file, path), std::back_inserter(cameras_.notes));
        renderer_.add(file.splats);
        splats_ += file.splats.size();
        if (!settings_.cameras) std::ranges::copy(splatting::subject_of(file.splats), std::back_inserter(subject));
    }
    if (settings_.cameras) return;

    splatting::Orbit path = splatting::orbit_around(std::move(subject), settings_.orbit);
    cameras_.cameras = std::move(path.cameras);
    cameras_.format = fmt::format("an orbit{} at distance {:.3g}", path.indoors ? " inside a room" : "", path.distance);
}

PictureOutcome SplatPictures::write(const std::function<void(std::size_t)>& progress) {
    const auto start = std::chrono::steady_clock::now();
    PictureOutcome outcome;
    PictureWriter writer(settings_.files, cameras());
    for (std::size_t done = 0; done < cameras().size(); progress(++done)) {
        writer.write([&](Picture& picture) {
            renderer_.render(picture.camera, look_);
            picture.background = look_.background;
            renderer_.read(Layer::rgba, picture.rgba);
            outcome.blank += is_blank(picture);
            if (!look_.depth) return;
            picture.expected_depth.resize(picture.rgba.size() / 4);
            picture.median_depth.resize(picture.rgba.size() / 4);
            renderer_.read(Layer::expected_depth, picture.expected_depth);
            renderer_.read(Layer::median_depth, picture.median_depth);
        });
    }
    outcome.bytes = writer.finish();
    outcome.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    return outcome;
}

}  // namespace trine::engine
