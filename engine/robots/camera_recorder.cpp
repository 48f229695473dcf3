#include "engine/robots/camera_recorder.h"

#include "engine/pictures/names.h"

#include "foundation/assert.h"
#include "splatting/cameras/lens_model.h"

namespace trine::engine {

CameraRecorder::CameraRecorder(const physics::ModelArrays& model, physics::Worlds& worlds, const Scenery& scenery,
                               std::span<const std::size_t> kinds, Manifest& manifest)
    : cameras_(model, worlds, scenery), worlds_(worlds.count()) {
    std::vector<Camera> lenses;
    for (int camera = 0; camera < cameras_.count(); ++camera) {
        std::ranges::replace(lenses.emplace_back(cameras_.lens(camera)).name, '/',
                             '_');  // a slash would make an HDF5 group
    }
    const std::vector<std::string> names = picture_names(lenses);
    for (std::size_t i = 0; i < lenses.size(); ++i) {
        const Camera& lens = lenses[i];
        for (const std::size_t kind : kinds) {
            manifest.images.push_back({kind,
                                       names[i],
                                       std::size_t(lens.width),
                                       std::size_t(lens.height),
                                       {lens.fx, lens.fy, lens.cx, lens.cy},
                                       splatting::distortion_of(lens),
                                       lens.fisheye});
        }
    }
    for (int geom = 0; geom < model.count("ngeom"); ++geom) manifest.segment_names.push_back(model.label("geom", geom));
    for (const BodySplats& set : scenery.splats) manifest.segment_names.push_back(set.name);
}

void CameraRecorder::append(Frames& frames) {
    cameras_.render();
    TRINE_ASSERT(frames.images.size() % cameras_.count() == 0);
    const std::size_t kinds = frames.images.size() / cameras_.count();
    for (std::size_t i = 0; i < frames.images.size(); ++i) {
        std::visit([&](auto& values) { append(int(i / kinds), values); }, frames.images[i]);
    }
}

void CameraRecorder::append(int camera, std::vector<std::uint8_t>& rgb) {
    rgba_.resize(pixels_of(camera));
    cameras_.read(camera, Image::rgba, std::as_writable_bytes(std::span(rgba_)));
    rgb.resize(rgb.size() + 3 * rgba_.size());
    auto next = std::span(rgb).last(3 * rgba_.size()).begin();
    for (const auto& pixel : rgba_) next = std::copy_n(pixel.begin(), 3, next);
}

template <class T>
void CameraRecorder::append(int camera, std::vector<T>& values) {
    values.resize(values.size() + pixels_of(camera));
    cameras_.read(camera, std::is_floating_point_v<T> ? Image::depth : Image::segmentation,
                  std::as_writable_bytes(std::span(values).last(pixels_of(camera))));
}

std::size_t CameraRecorder::pixels_of(int camera) const {
    return worlds_ * cameras_.lens(camera).width * cameras_.lens(camera).height;
}

}  // namespace trine::engine
