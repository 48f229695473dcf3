#include "apps/viewer/document.h"

#include "apps/viewer/display/compositor.h"

namespace trine::viewer {
namespace {

using Eigen::Vector3f;

constexpr float flying_speed = 0.9f, shift_speedup = 4;  // distances to the target per second, and the factor for Shift
constexpr float longest_frame = 0.1f;                    // s; the most that one frame advances the camera by
constexpr float plot_em = 13;

std::unique_ptr<Content> open(const Request& request, const std::function<void()>& wake, Progress& progress,
                              DeviceInfo& found) {
    const auto open_one = [&](Job job) {
        std::shared_ptr<Device> device = open_device(choice_for(job, request.device));
        found = device->info();
        return device;
    };
    return open_content({request, nullptr, open_one, wake, progress});
}

Json settings_of(Content& content) {
    Settings settings;
    content.serialise(settings);
    return settings.json();
}

bool is_same(const Camera& a, const Camera& b) {
    return a.width == b.width && a.height == b.height && a.fy == b.fy && a.position == b.position &&
           a.rotation == b.rotation;
}

float aspect_of(const ui::Box& box) { return std::clamp(box.width() / std::max(box.height(), 1.0f), 0.2f, 5.0f); }

void draw_image(const Texture& texture, const ui::Box& box) {
    if (!texture.is_empty()) ImGui::GetBackgroundDrawList()->AddImage(id_of(texture), box.low(), box.high());
}

}  // namespace

Document::Document(const Request& request, const Gpu& gpu, const std::function<void()>& wake, Progress& progress)
    : request_(request),
      content_(open(request_, wake, progress, device_)),
      render_thread_(gpu, content_->renderer, wake),
      plot_thread_(gpu, wake),
      viewport_(render_thread_),
      playback_(content_->player ? content_->player->playback() : engine::Playback()),
      defaults_(settings_of(*content_)) {
    content_->frame(navigator_, playback_.snapshot.get(), true);  // an error here makes the file fail to open
    has_plots_ = content_->plots(playback_.snapshot) != nullptr;
}

void Document::begin(const Layout& layout) {
    navigator_.aspect = aspect_of(layout.scene);
    content_->frame(navigator_, playback_.snapshot.get(), true);
    navigator_.arrive();
}

void Document::serialise_camera(Settings& settings) {
    Viewpoint& at = navigator_.wanted;
    Eigen::Vector4f rotation(at.rotation.w(), at.rotation.x(), at.rotation.y(), at.rotation.z());
    Vector3f up = navigator_.up;
    settings.numbers("target", {at.target.data(), 3});
    settings.numbers("rotation", {rotation.data(), 4});
    settings.numbers("up", {up.data(), 3});
    settings.within("distance", at.distance, 1e-6f, 1e9f);
    settings.within("fov", at.fov, 1.0f, 170.0f);
    if (std::isnormal(rotation.norm()))
        at.rotation = Eigen::Quaternionf(rotation[0], rotation[1], rotation[2], rotation[3]).normalized();
    if (std::isnormal(up.norm())) navigator_.up = up.normalized();
}

Json Document::view() {
    Settings camera;
    serialise_camera(camera);
    Json edited = settings_of(*content_);
    for (const auto& [key, value] : defaults_.items()) {
        if (edited.contains(key) && edited[key] == value) edited.erase(key);
    }
    return {{"camera", camera.json()}, {"settings", edited}};
}

void Document::restore(const Json& view) {
    Settings camera(view.value("camera", Json::object())), settings(view.value("settings", Json::object()));
    serialise_camera(camera);
    navigator_.arrive();
    content_->serialise(settings);
}

void Document::handle_camera_input(const Input& keys) {
    const ImGuiIO& io = ImGui::GetIO();
    const auto moving = [this]() -> Navigator& {
        content_->camera_moved(navigator_, viewport_.camera());
        return navigator_;
    };
    if (const auto drag = viewport_.camera_drag(ImGuiMouseButton_Left))
        io.KeyShift ? moving().pan(*drag) : io.KeyAlt ? moving().look_around(*drag) : moving().orbit(*drag);
    if (const auto drag = viewport_.camera_drag(ImGuiMouseButton_Right)) moving().pan(*drag);
    if (const auto drag = viewport_.camera_drag(ImGuiMouseButton_Middle)) moving().look_around(*drag);
    if (viewport_.is_hovered() && io.MouseWheel != 0) moving().zoom(io.MouseWheel);

    if (viewport_.is_double_clicked()) pivot_ = viewport_.probe();
    if (const auto hit = pivot_.is_ready() ? pivot_.take() : std::nullopt) moving().turn_to(hit->point);

    const auto along = [&](int more, int less) { return float(int(keys.held[more]) - int(keys.held[less])); };
    const Vector3f way(along(GLFW_KEY_D, GLFW_KEY_A), along(GLFW_KEY_E, GLFW_KEY_Q), along(GLFW_KEY_W, GLFW_KEY_S));
    if (!way.isZero())
        moving().fly((io.KeyShift ? shift_speedup : 1) * flying_speed * std::min(io.DeltaTime, longest_frame) * way);
}

void Document::request_pictures(const Layout& layout) {
    const Json settings = settings_of(*content_);
    const bool is_new = settings != settings_ || playback_.snapshot != snapshot_;
    settings_ = settings;
    snapshot_ = playback_.snapshot;

    const Camera camera =
        navigator_.camera(std::max(int(layout.scene.width()), 1), std::max(int(layout.scene.height()), 1));
    if (is_new || !is_same(camera, camera_))
        render_thread_.request_frame(content_->render_job(snapshot_, navigator_), camera, snapshot_);
    camera_ = camera;

    const VkExtent2D size{std::uint32_t(layout.plots.width()), std::uint32_t(layout.plots.height())};
    if (std::exchange(plots_size_, size) == size && !is_new) return;
    PlotJob job = content_->plots(snapshot_);
    has_plots_ = job != nullptr;
    if (has_plots_ && size.width > 0 && size.height > 0)
        plot_thread_.request_frame(std::move(job), size, ui::px(plot_em));
}

void Document::collect(Textures& textures, Notices& notices) {
    if (const Frame* frame = render_thread_.collect()) {
        frame_ = frame;
        textures.scene.take(frame->buffer);
        textures.changed = true;
    }
    if (const PixelBuffer* buffer = plot_thread_.collect()) {
        textures.plots.take(*buffer);
        textures.changed = shows_plots_ = true;
    }
    for (const std::string& error : {render_thread_.take_error(), plot_thread_.take_error()}) {
        if (!error.empty()) notices.fail("Could not draw", error);
    }
    if (!content_->player) return;
    for (const std::string& error : content_->player->take_errors()) notices.fail("Stopped", error);
}

void Document::show(const Layout& layout, const Input& keys, Textures& textures, Notices& notices) {
    if (content_->player) playback_ = content_->player->playback();
    collect(textures, notices);

    ImDrawList& canvas = *ImGui::GetBackgroundDrawList();
    canvas.AddRectFilled(layout.plots.low(), layout.plots.high(), ui::panel);
    if (shows_plots_) draw_image(textures.plots, layout.plots);
    draw_image(textures.scene, layout.scene);
    if (frame_ != nullptr) {
        canvas.PushClipRect(layout.scene.low(), layout.scene.high());
        viewport_.begin(layout.scene, frame_->camera);
        content_->overlay(viewport_, frame_->snapshot.get());
        canvas.PopClipRect();
        handle_camera_input(keys);
    }
    navigator_.aspect = aspect_of(layout.scene);
    content_->update(navigator_, playback_, keys);
    is_easing_ = navigator_.ease(std::min(ImGui::GetIO().DeltaTime, longest_frame));
    request_pictures(layout);
}

void Document::report(Json& json) const {
    const Vector3f position = navigator_.wanted.position(), target = navigator_.wanted.target;
    json.update({{"file", request_.files.front()},
                 {"kind", content_->kind},
                 {"backend", name_of(device_.backend)},
                 {"settings", settings_},
                 {"playing", playback_.playing},
                 {"recording", playback_.recording},
                 {"last_step", playback_.timeline.last_step.value_or(-1)},
                 {"position", {position.x(), position.y(), position.z()}},
                 {"target", {target.x(), target.y(), target.z()}},
                 {"final", is_final() && !is_easing_}});
    if (frame_ == nullptr) return;
    json.update(
        {{"resolution", {frame_->camera.width, frame_->camera.height}}, {"shared", frame_->buffer.is_shared()}});
    if (frame_->snapshot) json.update({{"step", frame_->snapshot->step}, {"time", frame_->snapshot->time}});
    content_->report(json, viewport_, frame_->snapshot.get());
}

}  // namespace trine::viewer
