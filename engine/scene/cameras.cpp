#include "engine/scene/convert_image.h"
#include "engine/scene/robot_cameras.h"
#include "physics/api/worlds_parts.h"

namespace trine {

using engine::Image;

struct Cameras::Parts {
    Parts(Worlds& given, const Scenery& scenery)
        : worlds(detail::WorldsParts::of(given)),
          cameras(detail::CompiledModel::of(worlds->model).arrays, worlds->worlds, scenery) {}

    std::shared_ptr<detail::WorldsParts> worlds;
    engine::RobotCameras cameras;
};

Cameras::Cameras(Worlds& worlds, const Scenery& scenery) : parts_(std::make_unique<Parts>(worlds, scenery)) {}
Cameras::Cameras(Cameras&& other) noexcept = default;
Cameras& Cameras::operator=(Cameras&& other) noexcept = default;
Cameras::~Cameras() = default;

int Cameras::count() const { return parts_->cameras.count(); }
const Camera& Cameras::camera(int index) const { return parts_->cameras.lens(index); }

void Cameras::set_looks(int set, const SplatLooks& looks) { parts_->cameras.set_looks(set, looks); }

void Cameras::render() { parts_->cameras.render(); }
void Cameras::finish() { parts_->cameras.finish(); }

void Cameras::read_rgba(int camera, std::span<std::uint8_t> values) {
    parts_->cameras.read(camera, Image::rgba, std::as_writable_bytes(values));
}

void Cameras::read_depth(int camera, std::span<float> values) {
    parts_->cameras.read(camera, Image::depth, std::as_writable_bytes(values));
}

void Cameras::read_segmentation(int camera, std::span<std::int32_t> values) {
    parts_->cameras.read(camera, Image::segmentation, std::as_writable_bytes(values));
}

void Cameras::get_rgb(int camera, std::span<float> values, Location location) {
    parts_->cameras.convert(camera, kernel::CONVERT_RGB, 1, values, {}, location);
}

void Cameras::get_depth(int camera, float scale, std::span<float> values, Location location) {
    if (!(scale > 0)) throw input_error("the depth's scale must be positive, and is {}", scale);
    parts_->cameras.convert(camera, kernel::CONVERT_DEPTH, scale, values, {}, location);
}

void Cameras::get_segmentation(int camera, std::span<std::int32_t> values, Location location) {
    parts_->cameras.convert(camera, kernel::CONVERT_SEGMENTATION, 1, {}, values, location);
}

DeviceImages Cameras::device_data(int camera) {
    if (parts_->worlds->device.backend == Backend::vulkan) {
        throw InputError("Vulkan's memory cannot be shared; read the images, or use the cuda or cpu backend");
    }
    const kernel::Framebuffer framebuffer = parts_->cameras.framebuffer(camera);
    return {reinterpret_cast<const std::uint8_t*>(framebuffer.rgba.at), framebuffer.depth.at, framebuffer.segments.at};
}

}  // namespace trine
