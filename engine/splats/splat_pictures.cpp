#include "engine/splats/splat_pictures.h"

#include "foundation/error.h"
#include "foundation/stopwatch.h"
#include "splatting/alignment/floor.h"
#include "splatting/cameras/orbit.h"

namespace trine::engine {
namespace {

bool is_blank(const Picture& picture) {
    for (std::size_t alpha = 3; alpha < picture.rgba.size(); alpha += 4) {
        if (picture.rgba[alpha] > 0) return false;
    }
    return true;
}

}  // namespace

SplatPictures::SplatPictures(PictureSettings settings, const SplatPictureOptions& options)
    : settings_(checked(std::move(settings))),
      look_(options.look),
      times_(options.times.value_or(TimeRange())),
      cameras_(settings_.cameras ? load_cameras(*settings_.cameras, settings_.resolution) : CameraFile()),
      queue_(open_queue(settings_.device)),
      rasteriser_(*queue_),
      sources_(add_files(rasteriser_, settings_.subjects, times_, options.load)) {
    if (settings_.cameras && !sources_.origin.isZero(0)) {
        settings_.resolution.origin = sources_.origin;
        cameras_ = load_cameras(*settings_.cameras, settings_.resolution);
    }
    if (options.times && !sources_.moves) throw input_error("a time does not apply to splats that do not move");
    if (splatting::needs_ranking(look_, sources_.count) && sources_.frames > 0)
        throw input_error("a budget or a gaze does not apply to a sequence, whose frames have no splats in common");
    look_.depth = settings_.files.depth;
    look_.background = settings_.background.value_or(sources_.background);
    std::ranges::copy(sources_.notes, back_inserter(cameras_.notes));

    if (sources_.frames > 0 && !settings_.frames && times_.first != times_.last)
        settings_.orbit.frames = 1 + int(std::lround(std::abs(times_.last - times_.first) * (sources_.frames - 1)));
    settings_.files.protect_photographs(cameras_);
    if (!settings_.cameras && options.guesses_up) settings_.orbit.view.up = splatting::guess_up(sources_.subject);
    if (!settings_.cameras) choose_orbit();
    if (!settings_.camera.empty()) choose_camera(settings_.camera);
    for (Camera& camera : cameras_.cameras) camera.near = settings_.near.value_or(camera.near);
}

DeviceChoice SplatPictures::device() const {
    DeviceChoice chosen = settings_.device;
    chosen.backend = queue_->device().info().backend;
    chosen.index = queue_->device().info().index;
    return chosen;
}

void SplatPictures::choose_orbit() {
    splatting::Orbit path = splatting::orbit_around(sources_.subject, settings_.orbit);
    cameras_.cameras = std::move(path.cameras);
    cameras_.format = fmt::format("an orbit{} at distance {:.3g}", path.indoors ? " inside a room" : "", path.distance);
}

void SplatPictures::choose_camera(const std::string& name) {
    const auto found = std::ranges::find(cameras_.cameras, name, &Camera::name);
    if (found == cameras_.cameras.end()) {
        throw input_error("there is no camera '{}'; the first of {} is '{}'", name, cameras().size(),
                          cameras().front().name);
    }
    const int frames =
        settings_.frames.value_or(sources_.moves && times_.first != times_.last ? settings_.orbit.frames : 1);
    cameras_.cameras.assign(frames, Camera(*found));
    for (int i = 0; i < frames && frames > 1; ++i) cameras_.cameras[i].name += fmt::format("_{:06}", i);
}

PictureOutcome SplatPictures::write(const std::function<void(std::size_t)>& progress) {
    const Stopwatch watch;
    PictureOutcome outcome;
    if (splatting::needs_ranking(look_, sources_.count)) rasteriser_.rank(cameras(), times_);
    const bool is_sequence = !settings_.cameras || (!settings_.camera.empty() && cameras().size() > 1);
    PictureWriter writer(settings_.files, cameras(), is_sequence ? Naming::sequence : Naming::cameras);
    for (std::size_t done = 0; done < cameras().size(); progress(++done)) {
        writer.write([&](Picture& picture) {
            look_.time =
                std::lerp(times_.first, times_.last, double(done) / std::max(double(cameras().size()) - 1, 1.0));
            rasteriser_.render(picture.camera, look_);
            picture.background = look_.background;
            rasteriser_.read(Layer::rgba, picture.rgba);
            outcome.blank += is_blank(picture);
            if (!look_.depth) return;
            picture.expected_depth.resize(picture.rgba.size() / 4);
            picture.median_depth.resize(picture.rgba.size() / 4);
            rasteriser_.read(Layer::expected_depth, picture.expected_depth);
            rasteriser_.read(Layer::median_depth, picture.median_depth);
        });
    }
    writer.finish(outcome);
    outcome.seconds = watch.seconds();
    return outcome;
}

}  // namespace trine::engine
