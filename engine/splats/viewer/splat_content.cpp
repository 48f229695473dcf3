// Splat files in the viewer.
#include <fmt/ranges.h>

#include "apps/viewer/content.h"
#include "engine/splats/kind.h"
#include "engine/splats/live/splat_clock.h"
#include "engine/splats/splat_sources.h"
#include "engine/splats/viewer/splat_budget.h"
#include "splatting/cameras/camera_files.h"
#include "splatting/cameras/orbit.h"
#include "splatting/formats/recognise.h"

namespace trine::viewer {
namespace {

namespace fs = std::filesystem;
using Eigen::AlignedBox3f, Eigen::Vector3f;
using engine::SplatStyle;

const std::vector<std::string> view_names{"Colour", "Depth", "Overdraw"}, up_names{"+x", "−x", "+y", "−y", "+z", "−z"};
const std::vector<std::string> degree_names{"0", "1", "2", "3"};
constexpr int y_is_down = 3;
constexpr float depth_reach = 2.5f;  // the depth colours span this factor each way from the target's distance

AlignedBox3f box_around(const splatting::Subject& subject) {
    constexpr double strays = 0.002;
    if (subject.empty()) return {-Vector3f::Ones(), Vector3f::Ones()};
    AlignedBox3f box;
    for (int axis = 0; axis < 3; ++axis) {
        const auto along = [axis](const splatting::SplatSample& sample) { return sample.position[axis]; };
        box.min()[axis] = float(splatting::quantile(subject, strays, along));
        box.max()[axis] = float(splatting::quantile(subject, 1 - strays, along));
    }
    return box;
}

class SplatContent final : public Content {
public:
    explicit SplatContent(const OpenContext& context) : files_(context.request.files) {
        kind = "splats";
        renderer = renderer_ = std::make_shared<engine::SplatRenderer>(*context.open_device());
        sources_ = engine::add_files(renderer_->rasteriser(), files_);
        notes = sources_.notes;
        degree_ = sources_.degree;
        antialiased_ = sources_.antialiased;
        std::ranges::copy(sources_.background, background_.begin());
        if (sources_.moves) {
            player = std::make_unique<engine::Player>(std::make_unique<engine::SplatClock>(sources_.frames),
                                                      context.changed);
        }
        crop_ = whole_ = box_around(sources_.subject);
        load_dataset(context.request.arguments.get<fs::path>("--cameras"));
    }

    void serialise(Settings& settings) override {
        settings.one_of("view", view_, view_names);
        settings.within("degree", degree_, 0, sources_.degree);
        settings("antialiased", antialiased_);
        settings.numbers("background", background_);
        settings("cropped", crops_);
        settings.numbers("crop_from", {crop_.min().data(), 3});
        settings.numbers("crop_to", {crop_.max().data(), 3});
        settings("dataset_cameras", shows_cameras_);
        if (sources_.frames == 0) budget_.serialise(settings);
    }

    void frame(Navigator& navigator, const engine::Snapshot* /*snapshot*/, bool first) override {
        if (first) navigator.up = default_up();
        if (crops_ && !first) return navigator.frame(crop_.center(), 0.4f * crop_.sizes().norm());
        const splatting::Orbit orbit = splatting::orbit_around(
            sources_.subject,
            {.frames = 1, .view = {.width = int(1000 * navigator.aspect), .height = 1000, .up = navigator.up}});
        navigator.adopt(orbit.cameras.front(), orbit.distance);
    }

    void update(Navigator& navigator, const engine::Playback& /*playback*/, const Input& keys) override {
        const int count = int(cameras_.size());
        if (count > 0 && keys.typed(']')) camera_ = (camera_ + 1) % count;
        if (count > 0 && keys.typed('[')) camera_ = (std::max(camera_, 0) + count - 1) % count;
        if (std::exchange(visited_, camera_) == camera_ || camera_ < 0) return;
        const Camera& camera = cameras_[camera_];
        const float ahead = (whole_.center() - camera.position).dot(camera.rotation.col(2));
        navigator.adopt(camera, std::max(ahead, whole_.sizes().norm() / 10));
    }

    void camera_moved(Navigator& /*navigator*/, const Camera& /*shown*/) override { camera_ = -1; }

    [[nodiscard]] RenderJob render_job(const SnapshotPtr& snapshot, const Navigator& navigator) override {
        SplatStyle style{SplatStyle::View(view_),
                         {Vector3f(background_.data()), degree_},
                         navigator.wanted.distance / depth_reach,
                         navigator.wanted.distance * depth_reach};
        if (antialiased_ != sources_.antialiased) style.options.antialiased = antialiased_;
        if (crops_) style.crop = crop_;
        if (snapshot) style.options.time = snapshot->time;
        budget_.limit(style.options);
        return {[own = renderer_, style](const Camera& camera, bool) { return own->draw(camera, style); },
                budget_.ranking(renderer_, cameras_)};
    }

    void panels(Navigator& navigator, const engine::Playback& /*playback*/) override {
        if (ui::section("Splats")) look_panel(navigator);
        if (sources_.frames == 0 && ui::section("Budget")) budget_.panel(sources_.count);
        if (ui::section("Crop")) crop_panel(navigator);
        if (!ui::section("Dataset")) return;
        if (cameras_.empty())
            return ui::paragraph("Drop a cameras.json, a transforms.json or a COLMAP folder here to see its cameras.");
        ui::row("Seen from");
        ui::drop_down("Seen from", camera_ < 0 ? "Free" : camera_names_[camera_], camera_, camera_names_);
        ui::tip("[ and ] go through them");
        ui::check(fmt::format("Show all {} cameras", cameras_.size()), shows_cameras_);
    }

    void overlay(Viewport& viewport, const engine::Snapshot* /*shown*/) override {
        for (int i = 0; i < std::ssize(cameras_) && shows_cameras_ && camera_ < 0; ++i)
            draw_frustum(viewport, cameras_[i]);
        budget_.overlay(viewport);
        if (!crops_) return;
        viewport.outline(crop_, ui::with_alpha(ui::text, 0.7f));
        constexpr std::array colours{ui::red, ui::green, ui::accent};
        for (int face = 0; face < 6; ++face) {
            const int axis = face / 2;
            float& side = (face % 2 == 0 ? crop_.max() : crop_.min())[axis];
            Vector3f middle = crop_.center();
            middle[axis] = side;
            // The plane along the axis that most nearly faces the camera.
            Vector3f normal = viewport.camera().rotation.col(2);
            normal[axis] = 0;
            if (const auto point =
                    viewport.handle("crop " + up_names[face], middle, colours[axis], normal.normalized())) {
                side = face % 2 == 0 ? std::max((*point)[axis], crop_.min()[axis])
                                     : std::min((*point)[axis], crop_.max()[axis]);
            }
        }
    }

    /// A data set's cameras are recognised by their name alone.
    [[nodiscard]] const char* option_for_dropped(const fs::path& path) const override {
        std::error_code ignored;
        const bool is_colmap = path.extension() == ".bin" || path.extension() == ".txt";
        const bool is_json = path.extension() == ".json" && path.filename() != "meta.json";
        const bool has_cameras = fs::is_directory(path, ignored) ? !is_document(path) : is_colmap || is_json;
        return has_cameras ? "--cameras" : nullptr;
    }

private:
    void load_dataset(const fs::path& given) {
        const std::optional<fs::path> path = given.empty() ? splatting::cameras_beside(files_.front()) : given;
        try {
            if (path) other_files = {*path};
            if (path) cameras_ = load_cameras(*path).cameras;
        } catch (const InputError& error) {
            if (!given.empty()) throw;
            notes.emplace_back(error.what());
        }
        for (const Camera& camera : cameras_) camera_names_.push_back(camera.name);
    }

    /// The mean of the cameras' up vectors, since people mostly hold cameras upright.
    [[nodiscard]] Vector3f default_up() const {
        constexpr float agreement = 0.5f;
        Vector3f sum = Vector3f::Zero();
        for (const Camera& camera : cameras_) sum -= camera.rotation.col(1);
        return sum.norm() > agreement * float(cameras_.size()) ? sum.normalized() : up_of(y_is_down);
    }

    static Vector3f up_of(int index) { return (index % 2 == 0 ? 1.0f : -1.0f) * Vector3f::Unit(index / 2); }

    void look_panel(Navigator& navigator) {
        ui::value("Count", fmt::format("{}", sources_.count));
        ui::value("Format", sources_.format);
        ui::buttons("", view_, view_names);
        const auto palette = [](plots::ColourMap map) {
            return [map](double share) { return plots::colour_of(map, share); };
        };
        const float distance = navigator.wanted.distance;
        if (SplatStyle::View(view_) == SplatStyle::View::depth) {
            ui::colour_bar(fmt::format("{:.3g} ahead", distance / depth_reach),
                           fmt::format("{:.3g}", distance * depth_reach), palette(plots::ColourMap::reversed));
        }
        if (SplatStyle::View(view_) == SplatStyle::View::overdraw) {
            ui::colour_bar("0", fmt::format("{:g} splats a pixel, log scale", SplatStyle::max_overdraw),
                           palette(plots::ColourMap::sequential));
        }
        if (sources_.degree > 0) ui::buttons("Harmonics", degree_, std::span(degree_names).first(sources_.degree + 1));

        int up = 0;
        while (up < std::ssize(up_names) && navigator.up != up_of(up)) ++up;
        if (ui::buttons("Up", up, up_names)) {
            navigator.up = up_of(up);
            frame(navigator, nullptr, false);
            navigator.orbit(Eigen::Vector2f::Zero());
        }
        ui::row("Background");
        ImGui::ColorEdit3("##background", background_.data(), ImGuiColorEditFlags_NoInputs);
        ui::check("Trained with antialiasing", antialiased_);
    }

    void crop_panel(Navigator& navigator) {
        if (ui::check("Crop to a box", crops_) && crops_)
            frame(navigator, nullptr, false);  // to bring its knobs into view
        if (!crops_) return;
        const float pace = whole_.sizes().maxCoeff() / ui::px(600);
        if (ui::numbers("From", {crop_.min().data(), 3}, pace)) crop_.min() = crop_.min().cwiseMin(crop_.max());
        if (ui::numbers("To", {crop_.max().data(), 3}, pace)) crop_.max() = crop_.max().cwiseMax(crop_.min());
        const std::string option =
            fmt::format("--crop={:.5g},{:.5g}", fmt::join(crop_.min(), ","), fmt::join(crop_.max(), ","));
        if (ui::button("Copy for trine convert", -1)) ImGui::SetClipboardText(option.c_str());
        ui::tip(option);
    }

    void draw_frustum(const Viewport& viewport, const Camera& camera) const {
        const float depth = whole_.sizes().norm() / (15 + 2 * std::sqrt(float(cameras_.size())));
        const auto corner = [&](int i) -> Vector3f {
            const float x = float(i % 4 == 1 || i % 4 == 2 ? camera.width : 0),
                        y = float(i % 4 >= 2 ? camera.height : 0);
            return camera.position +
                   depth * camera.rotation * Vector3f((x - camera.cx) / camera.fx, (y - camera.cy) / camera.fy, 1);
        };
        for (int i = 0; i < 4; ++i) {
            viewport.line(camera.position, corner(i), ui::with_alpha(ui::amber, 0.5f));
            viewport.line(corner(i), corner(i + 1), ui::amber);
        }
    }

    std::vector<fs::path> files_;
    std::shared_ptr<engine::SplatRenderer> renderer_;
    engine::SplatSources sources_;
    SplatBudget budget_;
    int degree_ = 0, view_ = 0;
    bool antialiased_ = false, crops_ = false, shows_cameras_ = false;
    std::array<float, 3> background_{};
    AlignedBox3f whole_, crop_;

    std::vector<Camera> cameras_;
    std::vector<std::string> camera_names_;
    int camera_ = -1, visited_ = -1;  // -1 once the user has moved the camera
};

}  // namespace

const ViewerKind& splats_viewer() {
    static const ViewerKind kind{
        .kind = engine::splats_kind(),
        .open = [](const OpenContext& context) -> std::unique_ptr<Content> {
            return std::make_unique<SplatContent>(context);
        },
        .max_files = SIZE_MAX,
        .examples = {{"Robots and splats",
                      ui::green,
                      {{"Bonsai", "Gaussian splats to fly through and crop", "splats/bonsai.spz"}}}}};
    return kind;
}

}  // namespace trine::viewer
