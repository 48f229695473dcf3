#include "engine/scene/robot_cameras.h"

#include <bit>

#include "foundation/assert.h"
#include "foundation/rounding.h"

TRINE_DECLARE_KERNEL(find_transforms, MountArgs)

namespace trine::engine {
namespace {

// Vulkan addresses 4 GiB of a buffer.
constexpr std::size_t max_pixels = std::size_t{1} << 30, max_transforms = std::size_t{1} << 26;
constexpr std::size_t framebuffer_images = 3;

std::vector<kernel::vec4> masses_of(const physics::ModelArrays& m, int copies) {
    std::vector<kernel::vec4> masses;
    for (int body = 0; body < m.count("nbody"); ++body)
        masses.emplace_back(m["body_ipos"].vector(body), m["body_mass"].real(body));
    for (std::size_t i = 0, more = masses.size() * (copies - 1); i < more; ++i) masses.push_back(masses[i]);
    return masses;
}

template <class To, class From>
kernel::Ptr<To> viewed_as(const Buffer<From>& buffer) {
    return {reinterpret_cast<To*>(buffer.ptr().at)};
}

kernel::Framebuffer framebuffer_in(std::span<const Buffer<std::uint32_t>> layers) {
    return {layers[0].ptr(), viewed_as<float>(layers[1]), viewed_as<int>(layers[2])};
}

}  // namespace

RobotCameras::RobotCameras(const physics::ModelArrays& model, physics::Worlds& worlds, const Scenery& scenery,
                           splatting::BatchOptions splat_options)
    : RobotCameras(model,
                   {.queue = worlds.queue(),
                    .worlds = worlds.count(),
                    .geom_sizes = worlds.geom_sizes(),
                    .find_poses = std::bind_front(&physics::Worlds::find_poses, &worlds)},
                   scenery, splat_options) {}

RobotCameras::RobotCameras(const physics::ModelArrays& model, const PoseSource& poses, const Scenery& scenery,
                           splatting::BatchOptions splat_options)
    : model_(model),
      queue_(poses.queue),
      worlds_(poses.worlds),
      find_poses_(poses.find_poses),
      has_edges_(scenery.look.samples > 1 && !scenery.splats.empty()),
      xpos_(queue_.device(), std::size_t{3} * worlds_ * poses.copies * model.count("nbody")),
      xquat_(queue_.device(), xpos_.size() / 3 * 4),
      masses_(queue_.upload(masses_of(model, poses.copies))) {
    const std::vector<RiggedCamera> rigged = rig_cameras(model, scenery);
    auto [surfaces, mounts] = side_by_side(appearance_of(model, scenery.look, poses.geom_sizes), model, poses.copies);
    first_camera_ = int(mounts.size());
    for (const RiggedCamera& camera : rigged) {
        mounts.push_back(camera.mount);
        cameras_.push_back(allocate_images(camera.lens));
    }

    splat_options.worlds = worlds_;
    splat_options.first_transform = int(mounts.size());
    splat_options.first_segment = poses.copies * model.count("ngeom");
    std::vector<splatting::ScaledSplats> sets;
    for (const BodySplats& set : scenery.splats) {
        mounts.push_back(splats_mount(model, set));
        sets.push_back({set.splats, set.placement.scale});
    }
    if (!sets.empty()) splats_ = std::make_unique<splatting::BatchRasteriser>(queue_, sets, splat_options);

    if (mounts.size() * worlds_ > max_transforms) {
        throw input_error("cameras can see at most {} worlds of this model", max_transforms / mounts.size());
    }
    mounts_ = queue_.upload(mounts);
    transforms_ = {queue_.device(), mounts.size() * worlds_};
    find_poses_(xpos_, xquat_);
    find_transforms();
    std::vector<kernel::RigidTransform> typical(mounts.size());
    queue_.download(typical, transforms_);
    ray_caster_ = std::make_unique<splatting::RayCaster>(queue_, std::move(surfaces), worlds_, typical);
}

const RobotCameras::CameraImages& RobotCameras::checked(int camera) const {
    if (camera < 0 || camera >= count()) throw input_error("there is no camera {} among {}", camera, count());
    return cameras_[camera];
}

RobotCameras::CameraImages RobotCameras::allocate_images(const Camera& lens) const {
    const std::size_t area = std::size_t(lens.width) * lens.height;
    if (area * worlds_ > max_pixels) {
        throw input_error("camera '{}' is {}x{}, and so can see at most {} worlds", lens.name, lens.width, lens.height,
                          max_pixels / area);
    }
    CameraImages camera{
        lens, std::vector<Buffer<std::uint32_t>>(has_edges_ ? 2 * framebuffer_images + 1 : framebuffer_images)};
    for (Buffer<std::uint32_t>& image : camera.images) {
        image = {queue_.device(), area * worlds_};
        queue_.zero(image);
    }
    return camera;
}

Camera RobotCameras::placed(int camera, int world) const {
    Camera found = lens(camera);
    kernel::RigidTransform transform{};
    queue_.download({&transform, 1}, transforms_, world * mounts_.size() + first_camera_ + camera);
    const auto columns = std::bit_cast<std::array<float, 12>>(transform);
    const Eigen::Matrix<float, 4, 3> axes_and_origin(columns.data());
    found.rotation = axes_and_origin.topRows<3>();
    found.position = axes_and_origin.row(3);
    return found;
}

void RobotCameras::replace(int camera, const std::variant<ModelCamera, BodyCamera>& with) {
    const RiggedCamera rigged = rig(model_, with);
    if (rigged.lens.width != lens(camera).width || rigged.lens.height != lens(camera).height)
        cameras_[camera] = allocate_images(rigged.lens);
    cameras_[camera].lens = rigged.lens;
    queue_.upload(mounts_, {&rigged.mount, 1}, first_camera_ + camera);
}

void RobotCameras::set_samples(int rays) {
    ray_caster_->set_samples(rays);
    uses_edges_ = has_edges_ && rays > 1;
}

void RobotCameras::render() {
    find_poses_(xpos_, xquat_);
    draw();
}

void RobotCameras::render(std::span<const float> xpos, std::span<const float> xquat) {
    TRINE_ASSERT(xpos.size() == xpos_.size() && xquat.size() == xquat_.size());
    queue_.upload(xpos_, xpos);
    queue_.upload(xquat_, xquat);
    draw();
}

kernel::TransformTable RobotCameras::find_transforms() {
    const int teams = int(divide_up(transforms_.size(), kernel::MOUNTS_PER_TEAM));
    queue_.run("find transforms", kernel::find_transforms, {teams},
               {mounts_.ptr(), masses_.ptr(), viewed_as<kernel::vec3>(xpos_), viewed_as<kernel::vec4>(xquat_),
                transforms_.ptr(), worlds_, int(masses_.size()), int(mounts_.size())});
    return {transforms_.ptr(), worlds_, int(mounts_.size())};
}

void RobotCameras::draw() {
    const kernel::TransformTable transforms = find_transforms();
    ray_caster_->refit(transforms);
    for (int camera = 0; camera < count(); ++camera) {
        const auto& [lens, images] = cameras_[camera];
        const int transform = first_camera_ + camera;
        if (uses_edges_) {
            const kernel::EdgeLayer edges{framebuffer_in(std::span(images).subspan(framebuffer_images)),
                                          viewed_as<float>(images.back())};
            ray_caster_->cast(transforms, transform, lens, framebuffer(camera), edges);
            splats_->blend(transforms, transform, lens, {framebuffer(camera), edges.framebuffer});
            ray_caster_->resolve_edges(framebuffer(camera), edges, int(images.back().size()));
        } else {
            ray_caster_->cast(transforms, transform, lens, framebuffer(camera), {});
            if (splats_) splats_->blend(transforms, transform, lens, {framebuffer(camera)});
        }
    }
    queue_.start();
}

void RobotCameras::finish() { splats_ ? splats_->finish() : queue_.finish(); }

void RobotCameras::read(int camera, Image image, std::span<std::byte> bytes) {
    const Buffer<std::uint32_t>& from = buffer(camera, image);
    if (bytes.size() != from.bytes()) {
        throw input_error("{} images of {}x{} take {} bytes, and there is room for {}", worlds_, lens(camera).width,
                          lens(camera).height, from.bytes(), bytes.size());
    }
    finish();
    queue_.download({reinterpret_cast<std::uint32_t*>(bytes.data()), from.size()}, from);
}

const Buffer<std::uint32_t>& RobotCameras::buffer(int camera, Image image) const {
    return checked(camera).images.at(std::size_t(image));
}

kernel::Framebuffer RobotCameras::framebuffer(int camera) const { return framebuffer_in(checked(camera).images); }

}  // namespace trine::engine
