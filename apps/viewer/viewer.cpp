#include "apps/viewer/viewer.h"

#include <fstream>

#include "apps/viewer/capture.h"
#include "apps/viewer/display/window.h"
#include "apps/viewer/loader.h"
#include "apps/viewer/saved_view.h"
#include "apps/viewer/speed_panel.h"
#include "apps/viewer/transport.h"
#include "apps/viewer/ui/screens.h"
#include "apps/viewer/ui/toolbar.h"

namespace trine::viewer {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using ui::px;

class Viewer {
public:
    explicit Viewer(const Options& options)
        : device_(options.request.device),
          window_(options.width, options.height, options.scale, open_device(device_)->info().uuid),
          textures_(window_.gpu()),
          capture_(options.out, Window::wake),
          loader_(window_.gpu(), Window::wake) {
        if (!options.request.files.empty()) loader_.open(options.request);
    }

    /// Hides the window first, since joining the threads may take a while.
    ~Viewer() { window_.hide(); }

    [[nodiscard]] bool should_close() const { return quits_ || window_.should_close(); }

    void show_frame() {
        window_.wait(longest_sleep());
        if (std::exchange(scale_, window_.scale()) != window_.scale()) {
            ui::apply_theme(scale_);
            window_.upload_fonts();
        }
        const Input& input = window_.begin_frame();
        const Input keys = ImGui::GetIO().WantTextInput ? Input() : input;
        ui::places().clear();
        take_files(input.dropped);
        take_keys(keys, input.pressed(GLFW_KEY_ESCAPE));

        if (shows_panels()) show_toolbar(lay_out(document_.get()).toolbar);
        const Layout layout = lay_out(document_.get());
        document_ ? show_document(layout, keys) : show_start(layout.scene);
        show_cards(layout.scene);
        const ImDrawList& renderer = *ImGui::GetBackgroundDrawList();
        window_.end_frame(std::exchange(textures_.changed, false));
        if (document_ && document_->frame() != nullptr) film(renderer, layout);
        report(layout);
    }

private:
    [[nodiscard]] bool shows_panels() const { return !hides_panels_ || !document_; }
    [[nodiscard]] const fs::path& file() const { return document_->request().files.front(); }

    [[nodiscard]] std::chrono::milliseconds longest_sleep() const {
        if (document_ && document_->is_easing()) return 0ms;
        const bool is_busy =
            loader_.is_loading() || capture_.is_recording_video() || (document_ && !document_->is_final());
        return is_busy ? 25ms : 150ms;
    }

    /// Shows any error as a notice, and continues.
    void attempt(const std::string& title, const std::function<void()>& work) {
        try {
            work();
        } catch (const std::exception& error) {
            notices_.fail(title, error.what());
        }
    }

    void open(const std::vector<fs::path>& files) {
        Request request{.files = files, .device = device_};
        if (const char* option = document_ ? document_->content().option_for_dropped(files.front()) : nullptr) {
            request = document_->request();
            request.arguments.values[option] = files.front();
        }
        loader_.open(request);
    }

    void take_files(const std::vector<fs::path>& dropped) {
        if (!dropped.empty()) open(dropped);
        if (document_ && notices_.error().empty()) loader_.forget_failure();
        if (const std::optional<Request> request = loader_.changed()) loader_.open(*request);
        if (std::unique_ptr<Document> next = loader_.collect(notices_)) replace_document(std::move(next));
        if (!document_ || !document_->content().wanted_assignment) return;
        Request request = document_->request();
        request.assignments.push_back(*std::exchange(document_->content().wanted_assignment, {}));
        loader_.open(request);
    }

    /// A reload of the same file keeps its view, and whether it is playing.
    void replace_document(std::unique_ptr<Document> next) {
        const bool is_reload = document_ && next->request().files == document_->request().files;
        const bool plays = is_reload ? document_->playback().playing : !next->request().paused;
        const Json view = is_reload ? document_->view() : Json();
        next->begin(lay_out(next.get()));
        loader_.close(std::exchange(document_, std::move(next)));
        attempt("Could not restore the view",
                [&] { document_->restore(is_reload ? view : load_view(document_->request())); });
        if (engine::Player* player = document_->content().player.get()) {
            transport_.start(*player, is_reload);
            player->play(plays);
        }
        device_ = document_->request().device;
        window_.set_title(file().filename().string() + " – Trine");
        if (is_reload) notices_.tell("Reloaded " + file().filename().string());
        ++openings_;
    }

    void close_document() {
        capture_.end_video();
        loader_.forget();
        loader_.close(std::move(document_));
        window_.set_title("Trine");
    }

    void toggle_recording() {
        engine::Player& player = *document_->content().player;
        if (document_->playback().recording) return player.change<engine::Timeline>(&engine::Timeline::stop_recording);
        recording_ = capture_.next_name(file(), "-run");
        player.record(recording_);
        notices_.tell("Recording to " + recording_.string());
    }

    /// A reset, a reload or a new setting also ends a recording.
    void notice_end_of_recording() {
        const bool records = document_ && document_->playback().recording;
        if (std::exchange(was_recording_, records) && !records)
            notices_.tell("The recording has ended: " + recording_.string());
    }

    void toggle_video() { capture_.is_recording_video() ? capture_.end_video() : capture_.start_video(file()); }

    void save_current_view() {
        save_view(file(), document_->view());
        notices_.tell("Saved " + view_file_of(file()).string());
    }

    [[nodiscard]] std::vector<Action> file_actions() {
        const auto browse = [this] {
            browser_.emplace(document_ ? file().parent_path() : fs::path("."), is_document, folder_action);
        };
        std::vector<Action> all{{"Open", "Open a file or a run (Ctrl O)", GLFW_KEY_O, GLFW_MOD_CONTROL, browse}};
        if (document_) {
            all.push_back({"Examples", "Close this, and go to the start screen (Ctrl W)", GLFW_KEY_W, GLFW_MOD_CONTROL,
                           [this] { close_document(); }});
        }
        return all;
    }

    [[nodiscard]] std::vector<Action> output_actions() {
        std::vector<Action> all;
        if (document_) {
            all.push_back({fmt::format("On {}", name_of(document_->device().backend)),
                           "The device, its speed, and each kernel's time (I)", GLFW_KEY_I, 0,
                           [this] { speed_.is_open = !speed_.is_open; }, speed_.is_open});
        }
        if (document_ && document_->playback().timeline.can_record) {
            all.push_back({"Record", "Write the simulation to a run of HDF5 files (R)", GLFW_KEY_R, 0,
                           [this] { toggle_recording(); }, document_->playback().recording});
        }
        if (document_) {
            all.push_back({"Screenshot", "Save the scene and its plots as a PNG (P)", GLFW_KEY_P, 0,
                           [this] { capture_.request_screenshot(file()); }, capture_.wants_screenshot()});
            all.push_back({"Video", "Start or end an MP4 of the scene and its plots (V)", GLFW_KEY_V, 0,
                           [this] { toggle_video(); }, capture_.is_recording_video()});
            all.push_back({"Save view", "Keep the camera and the edited settings for this file (Ctrl S)", GLFW_KEY_S,
                           GLFW_MOD_CONTROL, [this] { save_current_view(); }});
        }
        all.push_back(
            {"Keys", "The mouse and the keys (? or F1)", GLFW_KEY_F1, 0, [this] { helps_ = !helps_; }, helps_});
        return all;
    }

    void take_keys(const Input& keys, bool escapes) {
        if (escapes) {
            browser_.reset();
            helps_ = false;
            notices_.dismiss();
        }
        for (const auto list : {&Viewer::file_actions, &Viewer::output_actions}) {
            for (const Action& action : (this->*list)()) {
                if (keys.pressed(action.key, action.modifiers)) attempt("Could not save", action.act);
            }
        }
        if (keys.typed('?')) helps_ = !helps_;
        if (keys.pressed(GLFW_KEY_Q, GLFW_MOD_CONTROL)) quits_ = true;
        if (!document_) return;
        if (keys.pressed(GLFW_KEY_H)) hides_panels_ = !hides_panels_;
        if (keys.pressed(GLFW_KEY_F)) document_->frame_content();
        if (keys.pressed(GLFW_KEY_R, GLFW_MOD_CONTROL)) loader_.open(document_->request());
        if (engine::Player* player = document_->content().player.get())
            transport_.take_keys(*player, document_->playback(), keys);
    }

    [[nodiscard]] Layout lay_out(const Document* document) const {
        if (document == nullptr) return layout_state_.lay_out({});
        return layout_state_.lay_out(
            {!hides_panels_, document->has_plots(), !hides_panels_, !hides_panels_ && document->playback().snapshot});
    }

    void show_toolbar(const ui::Box& box) {
        const std::vector<Action> left = file_actions(), right = output_actions();
        if (const Action* pressed = toolbar(box, left, document_ ? file().filename() : "", right))
            attempt("Could not save", pressed->act);
    }

    void camera_panel() {
        if (!ui::section("Camera", false)) return;
        Navigator& navigator = document_->navigator();
        ui::slider("Field of view", navigator.wanted.fov, 10, 120, "%.0f°");
        ui::numbers("Target", {navigator.wanted.target.data(), 3}, navigator.wanted.distance / px(500));
        if (ui::button("Frame", (ImGui::GetContentRegionAvail().x - px(4)) / 2)) document_->frame_content();
        ImGui::SameLine(0, px(4));
        const bool exports = ui::button("Export", -1);
        ui::tip("Write a camera file for trine render --cameras");
        if (!exports || document_->frame() == nullptr) return;
        attempt("Could not save", [&] {
            const fs::path name = capture_.next_name(file(), "-camera.json");
            save_camera(name, document_->camera());
            notices_.tell("Saved " + name.string());
        });
    }

    void side_panels() {
        Content& content = document_->content();
        if (!content.notes.empty() && ui::section("Notes")) {
            for (const std::string& note : content.notes) ui::paragraph(note, ui::amber);
        }
        content.panels(document_->navigator(), document_->playback());
        camera_panel();
    }

    void show_speed(const ui::Box& scene) {
        if (const std::optional<DeviceChoice> device = speed_.draw(*document_, window_.gpu(), scene)) {
            Request request = document_->request();
            request.device = *device;
            loader_.open(request);
        }
    }

    void show_document(const Layout& layout, const Input& keys) {
        using Detail = RenderThread::Detail;
        document_->render_thread().min_detail = capture_.wants_screenshot()     ? Detail::finest
                                                : capture_.is_recording_video() ? Detail::full
                                                                                : Detail::adaptive;
        if (shows_panels()) {
            ui::pane("side", layout.side, [this] { side_panels(); });
            if (engine::Player* player = document_->content().player.get())
                transport_.draw(*player, document_->playback(), layout.transport);
            if (layout.plots.height() > 0) layout_state_.draw_divider(layout.plots);
        }
        show_speed(layout.scene);
        attempt("Could not draw", [&] { document_->show(layout, keys, textures_, notices_); });
    }

    void show_start(const ui::Box& box) {
        if (std::optional<Request> request = start_screen(box, examples_)) {
            request->device = device_;
            loader_.open(*request);
        }
    }

    void show_cards(const ui::Box& scene) {
        const ui::Box whole{0, 0, ImGui::GetIO().DisplaySize.x, ImGui::GetIO().DisplaySize.y};
        notice_end_of_recording();
        capture_.report(notices_);
        loader_.draw_progress(scene);
        notices_.draw(scene);
        if (helps_) helps_ = key_help(whole, all_kind_keys());
        if (const std::optional<fs::path> chosen = browser_ ? browser_->draw(whole) : std::nullopt) {
            browser_.reset();
            if (!chosen->empty()) open({*chosen});
        }
    }

    void film(const ImDrawList& renderer, const Layout& layout) {
        const bool is_fine =
            document_->playback().playing ? document_->frame()->coarseness <= 1 : document_->is_final();
        attempt("Could not save", [&] {
            capture_.take(window_.compositor(), renderer,
                          {layout.scene.left, layout.scene.top, layout.scene.right, layout.plots.bottom}, is_fine);
        });
    }

    void report(const Layout& layout) {
        static const char* const target = std::getenv("TRINE_VIEW_REPORT");
        if (target == nullptr) return;
        ui::places().insert({{"scene", layout.scene}, {"plots", layout.plots}, {"side", layout.side}});
        Json json = {{"window_frames", ImGui::GetFrameCount()},
                     {"events_wait", window_.has_events()},
                     {"openings", openings_},
                     {"loading", loader_.is_loading()},
                     {"error", notices_.error()},
                     {"news", notices_.latest()},
                     {"kernels", Json::array()}};
        for (const auto& [name, box] : ui::places()) json["places"][name] = {box.left, box.top, box.right, box.bottom};
        for (const auto& kernel : speed_.times()) json["kernels"].push_back(kernel.first);
        if (document_) document_->report(json);
        const std::string draft = std::string(target) + ".draft";
        std::ofstream(draft) << engine::to_text(json);
        std::rename(draft.c_str(), target);
    }

    DeviceChoice device_;
    Window window_;
    Textures textures_;
    Notices notices_;
    Capture capture_;
    Loader loader_;
    std::unique_ptr<Document> document_;
    std::vector<ExampleGroup> examples_ = all_examples();
    Transport transport_;
    SpeedPanel speed_;
    std::optional<FileBrowser> browser_;
    LayoutState layout_state_;
    float scale_ = 0;
    int openings_ = 0;
    fs::path recording_;
    bool was_recording_ = false, helps_ = false, hides_panels_ = false, quits_ = false;
};

}  // namespace

void view(const Options& options, const std::function<bool()>& interrupted) {
    {
        Viewer viewer(options);
        while (!viewer.should_close() && !interrupted()) viewer.show_frame();
    }
    vulkan::check_validation();  // includes errors from the teardown
}

}  // namespace trine::viewer
