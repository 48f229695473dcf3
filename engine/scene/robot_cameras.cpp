#include "engine/scene/robot_cameras.h"

#include <mujoco/mjmodel.h>

#include <bit>
#include <climits>

#include "engine/scene/convert_image.h"
#include "engine/scene/find_transforms.h"
#include "engine/scene/splat_looks.h"
#include "foundation/assert.h"
#include "foundation/rounding.h"
#include "physics/staging.h"

TRINE_DECLARE_KERNEL(convert_image, ConvertImageArgs)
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
                    .fields = &worlds.model().fields(),
                    .find_poses = std::bind_front(&physics::Worlds::find_poses, &worlds)},
                   scenery, splat_options) {}

RobotCameras::RobotCameras(const physics::ModelArrays& model, const PoseSource& poses, const Scenery& scenery,
                           splatting::BatchOptions splat_options)
    : model_(model),
      queue_(poses.queue),
      worlds_(poses.worlds),
      copies_(poses.copies),
      sets_(int(scenery.splats.size())),
      look_(scenery.look),
      fields_(poses.fields),
      needs_(fields_),
      find_poses_(poses.find_poses),
      has_edges_(scenery.look.samples > 1 && !scenery.splats.empty() && !scenery.look.normals),
      xpos_(queue_.device(), std::size_t{3} * worlds_ * poses.copies * model.count("nbody")),
      xquat_(queue_.device(), xpos_.size() / 3 * 4),
      masses_(queue_.upload(masses_of(model, poses.copies))) {
    for (const RiggedCamera& camera : rig_cameras(model, scenery)) cameras_.push_back(allocate_images(camera));
    first_camera_ = copies_ * int(visible_geoms(model, look_, fields_ != nullptr).size()) + model.count("nlight");
    if (!scenery.splats.empty() && !look_.normals) add_splats(scenery, splat_options);

    const std::size_t mounts = first_camera_ + count() + splat_mounts_.size();
    if (mounts * worlds_ > max_transforms)
        throw input_error("cameras can see at most {} worlds of this model", max_transforms / mounts);
    transforms_ = {queue_.device(), mounts * worlds_};
    find_poses_(xpos_, xquat_);
    build_surfaces(poses.geom_sizes);
}

void RobotCameras::add_splats(const Scenery& scenery, splatting::BatchOptions options) {
    options.worlds = worlds_;
    options.first_transform = first_camera_ + count();
    options.first_segment = copies_ * model_.count("ngeom");
    std::vector<splatting::ScaledSplats> sets;
    for (const BodySplats& set : scenery.splats) {
        splat_mounts_.push_back(splats_mount(model_, set, set.placement));
        sets.push_back({set.splats, set.placement.scale});
    }
    splats_ = std::make_unique<splatting::BatchRasteriser>(queue_, sets, options);
    splat_looks_.resize(worlds_ * sets.size());
    for (int set = 0; set < std::ssize(sets); ++set) set_looks(set, scenery.splats[set].looks);
}

void RobotCameras::set_looks(int set, const SplatLooks& looks) {
    if (set < 0 || set >= sets_) throw input_error("there is no set of splats {} among {}", set, sets_);
    check_looks(looks);
    if (!splats_) return;
    for (int world = 0; world < worlds_; ++world) splat_looks_[world * sets_ + set] = look_in_world(looks, world);
    splats_->set_looks(splat_looks_);
}

void RobotCameras::place(int set, const BodySplats& as_built, const Placement& placement) {
    if (!splats_) return;
    splat_mounts_.at(set) = splats_mount(model_, as_built, placement);
    queue_.upload(mounts_, {&splat_mounts_[set], 1}, first_camera_ + count() + set);
    splats_->set_scale(set, placement.scale);
}

void RobotCameras::build_surfaces(std::span<const float> geom_sizes) {
    const LookNeeds needs(fields_);
    if (needs.intrinsics && splats_)
        throw InputError("cameras that see splats keep the model's own cam_fovy and cam_intrinsic");
    needs_ = needs;
    Appearance appearance = side_by_side(appearance_of(model_, look_, geom_sizes, needs_.spares), model_, copies_);
    std::vector<kernel::Mount>& mounts = appearance.mounts;
    mounts.resize(first_camera_, {.target = {kernel::NO_TARGET}});
    for (CameraImages& camera : cameras_) {
        mounts.push_back(camera.rigged.mount);
        if (needs_.intrinsics && mounts.back().element == kernel::MOUNTS_CAMERA)
            camera.intrinsics = {queue_.device(), std::size_t(worlds_)};
    }
    mounts.insert(mounts.end(), splat_mounts_.begin(), splat_mounts_.end());
    mounts_ = queue_.upload(mounts);

    looks_.reset();
    find_transforms();
    std::vector<kernel::RigidTransform> typical(mounts.size());
    queue_.download(typical, transforms_);
    splatting::SurfaceScene surfaces = std::move(appearance.surfaces);
    appearance.surfaces = {.instances = surfaces.instances, .lights = surfaces.lights};
    ray_caster_ = std::make_unique<splatting::RayCaster>(queue_, std::move(surfaces), worlds_, typical);
    if (needs_.copies > 0)
        looks_ = std::make_unique<WorldLooks>(queue_, model_, look_, appearance, *ray_caster_, needs_.copies);
}

const RobotCameras::CameraImages& RobotCameras::checked(int camera) const {
    if (camera < 0 || camera >= count()) throw input_error("there is no camera {} among {}", camera, count());
    return cameras_[camera];
}

RobotCameras::CameraImages RobotCameras::allocate_images(const RiggedCamera& rigged) const {
    const Camera& lens = rigged.lens;
    const std::size_t area = std::size_t(lens.width) * lens.height;
    if (area * worlds_ > max_pixels) {
        throw input_error("camera '{}' is {}x{}, and so can see at most {} worlds", lens.name, lens.width, lens.height,
                          max_pixels / area);
    }
    CameraImages camera{
        rigged, std::vector<Buffer<std::uint32_t>>(has_edges_ ? 2 * framebuffer_images + 1 : framebuffer_images)};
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
        cameras_[camera] = allocate_images(rigged);
    cameras_[camera].rigged = rigged;
    if (needs_.intrinsics) build_surfaces({});
    queue_.upload(mounts_, {&rigged.mount, 1}, first_camera_ + camera);
}

void RobotCameras::set_samples(int rays) {
    look_.samples = rays;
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
               {(looks_ ? looks_->mounts() : mounts_).ptr(), (looks_ ? looks_->masses() : masses_).ptr(),
                viewed_as<kernel::vec3>(xpos_), viewed_as<kernel::vec4>(xquat_), transforms_.ptr(), worlds_,
                int(masses_.size()), int(mounts_.size()), looks_ ? needs_.copies : 1});
    return {transforms_.ptr(), worlds_, int(mounts_.size())};
}

void RobotCameras::draw_splats(kernel::TransformTable transforms, int camera,
                               std::initializer_list<kernel::Framebuffer> layers) {
    splats_->blend(transforms, first_camera_ + camera, lens(camera), layers);
    if (!look_.shadows || model_.count("nlight") == 0) return;
    for (const kernel::Framebuffer layer : layers) {
        ray_caster_->shadow_splats(transforms, first_camera_ + camera, lens(camera), layer,
                                   copies_ * model_.count("ngeom"));
    }
}

void RobotCameras::draw() {
    if (LookNeeds(fields_) != needs_) build_surfaces({});
    if (looks_) looks_->update(*fields_, mounts_);
    const kernel::TransformTable transforms = find_transforms();
    ray_caster_->refit(transforms);
    for (int camera = 0; camera < count(); ++camera) {
        auto& [rigged, images, intrinsics] = cameras_[camera];
        const Camera& lens = rigged.lens;
        if (intrinsics.size() > 0) looks_->update_intrinsics(rigged, intrinsics);
        const int transform = first_camera_ + camera;
        if (uses_edges_) {
            const kernel::EdgeLayer edges{framebuffer_in(std::span(images).subspan(framebuffer_images)),
                                          viewed_as<float>(images.back())};
            ray_caster_->cast(transforms, transform, lens, framebuffer(camera), edges);
            draw_splats(transforms, camera, {framebuffer(camera), edges.framebuffer});
            ray_caster_->resolve_edges(framebuffer(camera), edges, int(images.back().size()));
        } else {
            ray_caster_->cast(transforms, transform, lens, framebuffer(camera), {}, intrinsics);
            if (splats_) draw_splats(transforms, camera, {framebuffer(camera)});
        }
    }
    queue_.start();
}

void RobotCameras::finish() { splats_ ? splats_->finish() : queue_.finish(); }

void RobotCameras::convert(int camera, int conversion, float depth_scale, std::span<float> reals,
                           std::span<int> integers, Location location) {
    const std::size_t pixels = buffer(camera, Image::rgba).size();
    const std::size_t size = pixels * (conversion == kernel::CONVERT_RGB     ? 3
                                       : conversion == kernel::CONVERT_DEPTH ? 1
                                                                             : 2);
    if (reals.size() + integers.size() != size)
        throw input_error("the images have {} values, and there is room for {}", size, reals.size() + integers.size());
    if (size > INT_MAX) throw input_error("images of {} values are too large to convert", size);
    physics::Staging staging(queue_, location);
    queue_.run("convert image", kernel::convert_image, {int(divide_up(pixels, kernel::CONVERTED_PIXELS_PER_TEAM))},
               {framebuffer(camera), staging.output<float>(reals), staging.output<int>(integers), int(pixels),
                conversion, depth_scale, mjOBJ_GEOM});
    staging.finish();
}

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
