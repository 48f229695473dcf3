// Splat files in the viewer.
#include <fmt/ranges.h>

#include "apps/viewer/content.h"
#include "engine/splats/kind.h"
#include "engine/splats/live/splat_clock.h"
#include "engine/splats/splat_sources.h"
#include "engine/splats/viewer/dataset_cameras.h"
#include "engine/splats/viewer/splat_budget.h"
#include "splatting/alignment/floor.h"
#include "splatting/cameras/camera_files.h"
#include "splatting/formats/recognise.h"

namespace trine::viewer {
namespace {

namespace fs = std::filesystem;
using Eigen::AlignedBox3f, Eigen::Vector3f;
using engine::SplatStyle;

const std::vector<std::string> view_names{"Colour", "Depth", "Overdraw"}, up_names{"+x", "−x", "+y", "−y", "+z", "−z"};
const std::vector<std::string> degree_names{"0", "1", "2", "3"};
constexpr float depth_reach = 2.5f;  // the depth colours span this factor each way from the target's distance

class SplatContent final : public Content {
public:
    explicit SplatContent(const OpenContext& context) : files_(context.request.files) {
        kind = "splats";
        renderer = renderer_ = std::make_shared<engine::SplatRenderer>(*context.open_device(Job::rendering));
        sources_ =
            engine::add_files(renderer_->rasteriser(), files_, {}, {context.request.arguments.find<int>("--level")});
        floor_up_ = splatting::guess_up(sources_.subject);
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
        settings("dataset_cameras", cameras_.shows_frusta);
        if (sources_.frames == 0) budget_.serialise(settings);
    }

    void frame(Navigator& navigator, const engine::Snapshot* /*snapshot*/, bool first) override {
        if (first) navigator.up = cameras_.up().value_or(floor_up_);
        if (crops_ && !first) return navigator.frame(crop_.center(), 0.4f * crop_.sizes().norm());
        frame_subject(navigator, sources_.subject);
    }

    void update(Navigator& navigator, const engine::Playback& /*playback*/, const Input& keys) override {
        cameras_.update(navigator, keys);
    }

    void camera_moved(Navigator& /*navigator*/, const Camera& /*shown*/) override { cameras_.leave(); }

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
                budget_.ranking(renderer_, cameras_.all())};
    }

    void panels(Navigator& navigator, const engine::Playback& /*playback*/) override {
        if (ui::section("Splats")) look_panel(navigator);
        if (sources_.frames == 0 && ui::section("Budget")) budget_.panel(sources_.count);
        if (ui::section("Crop")) crop_panel(navigator);
        if (!ui::section("Dataset")) return;
        if (cameras_.all().empty())
            return ui::paragraph("Drop a cameras.json, a transforms.json or a COLMAP folder here to see its cameras.");
        cameras_.panel();
    }

    void overlay(Viewport& viewport, const engine::Snapshot* /*shown*/) override {
        cameras_.overlay(viewport);
        budget_.overlay(viewport);
        if (crops_) viewport.box_handles("crop", crop_);
    }

    /// A data set's cameras are recognised by their name alone.
    [[nodiscard]] const char* option_for_dropped(const fs::path& path) const override {
        std::error_code ignored;
        const bool is_colmap = path.extension() == ".bin" || path.extension() == ".txt";
        const bool is_json =
            path.extension() == ".json" && path.filename() != "meta.json" && path.filename() != "lod-meta.json";
        if (!fs::is_directory(path, ignored)) return is_colmap || is_json ? "--cameras" : nullptr;
        const bool has_cameras = !is_document(path) || (splatting::cameras_in(path) && !splatting::is_splat_file(path));
        return has_cameras ? "--cameras" : nullptr;
    }

private:
    void load_dataset(const fs::path& given) {
        const std::optional<fs::path> path = given.empty() ? splatting::cameras_beside(files_.front()) : given;
        try {
            if (path) other_files = {*path};
            if (path) cameras_ = {load_cameras(*path, {.origin = sources_.origin}).cameras, whole_};
        } catch (const InputError& error) {
            if (!given.empty()) throw;
            notes.emplace_back(error.what());
        }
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
        const Eigen::AlignedBox3d box = crop_.cast<double>().translated(sources_.origin);
        const int digits = sources_.origin.isZero(0) ? 5 : 11;
        const std::string option =
            fmt::format("--crop={0:.{2}g},{1:.{2}g}", fmt::join(box.min(), ","), fmt::join(box.max(), ","), digits);
        if (ui::button("Copy for trine convert", -1)) ImGui::SetClipboardText(option.c_str());
        ui::tip(option);
    }

    std::vector<fs::path> files_;
    std::shared_ptr<engine::SplatRenderer> renderer_;
    engine::SplatSources sources_;
    SplatBudget budget_;
    int degree_ = 0, view_ = 0;
    bool antialiased_ = false, crops_ = false;
    std::array<float, 3> background_{};
    AlignedBox3f whole_, crop_;
    Vector3f floor_up_;
    DatasetCameras cameras_;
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
