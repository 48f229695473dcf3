// What one kind of file brings to the viewer: its picture, its panels, its plots and its use of the mouse.
#pragma once

#include "apps/viewer/display/input.h"
#include "apps/viewer/navigator.h"
#include "apps/viewer/plot_thread.h"
#include "apps/viewer/request.h"
#include "apps/viewer/viewport.h"
#include "engine/playback/player.h"
#include "splatting/formats/read_meter.h"

namespace trine::viewer {

using engine::Json;
using MomentPtr = std::shared_ptr<const engine::Moment>;

/// Lists a content's settings by name, either into JSON or out of it.
class Settings {
public:
    Settings() = default;
    explicit Settings(Json given) : json_(std::move(given)), reads_(true) {}

    /// What is missing, or of another type, leaves the value as it is.
    template <class T>
    void operator()(const std::string& key, T& value) {
        if (!reads_) {
            json_[key] = value;
        } else if (json_.contains(key) && is_like(json_[key], Json(value))) {
            value = json_[key].get<T>();
        }
    }

    template <class T>
    void within(const std::string& key, T& value, T least, T most) {
        (*this)(key, value);
        if (reads_) value = std::clamp(value, least, most);
    }

    /// As many as there are now.
    void numbers(const std::string& key, std::span<float> values);
    void one_of(const std::string& key, std::string& value, std::span<const std::string> names);
    void one_of(const std::string& key, int& index, std::span<const std::string> names);

    [[nodiscard]] const Json& json() const { return json_; }

private:
    static bool is_like(const Json& given, const Json& own);

    Json json_ = Json::object();
    bool reads_ = false;
};

/// Only the window's thread uses it, once it is made.
class Content {
public:
    virtual ~Content() = default;

    /// All that changes the picture or the plots, and all else that should be saved with the view.
    virtual void list(Settings& settings) = 0;
    /// Shows what is selected, or everything. At `first`, it chooses the direction too.
    virtual void frame(Navigator& navigator, const engine::Moment* moment, bool first) = 0;

    /// In each frame of the window, before a picture is ordered.
    virtual void update(Navigator& /*navigator*/, const engine::Playback& /*playback*/, const Input& /*keys*/) {}
    [[nodiscard]] virtual Shot shot(const MomentPtr& moment, const Navigator& navigator) = 0;
    /// Empty if there is nothing to plot.
    [[nodiscard]] virtual PlotJob plots(const MomentPtr& /*moment*/) { return {}; }

    virtual void panels(Navigator& navigator, const engine::Playback& playback) = 0;
    /// Draws over the picture, which is of that moment, and may claim a drag.
    virtual void overlay(Viewport& /*viewport*/, const engine::Moment* /*shown*/) {}
    /// The user has moved the free camera, while the picture was from this one.
    virtual void camera_moved(Navigator& /*navigator*/, const Camera& /*shown*/) {}

    /// For tests.
    virtual void report(Json& /*json*/, const Viewport& /*viewport*/, const engine::Moment* /*shown*/) const {}

    std::string kind;
    std::vector<std::string> notes;
    std::vector<std::filesystem::path> other_files;  ///< that it was made from
    std::optional<std::string> wanted_assignment;    ///< with which it asks to be opened again
    std::shared_ptr<engine::Stage> stage;
    std::unique_ptr<engine::Player> player;  ///< if it changes with time
};

/// How far a file has loaded. Two threads share it.
struct Progress {
    splatting::ReadMeter meter;
    std::atomic<const char*> phase = "Reading";
    std::atomic<double> share = -1;  ///< if it is known, and the meter does not tell it
};

struct Opening {
    const Request& request;
    /// Simulating and drawing have one each, so that neither waits in the other's queue.
    std::function<std::shared_ptr<Device>()> open_device;
    std::function<void()> changed;
    Progress& progress;
};

/// These throw InputError for a file that is bad.
std::unique_ptr<Content> open_content(const Opening& opening);
std::unique_ptr<Content> open_robots(const Opening& opening);
std::unique_ptr<Content> open_splats(const Opening& opening);
std::unique_ptr<Content> open_plasma(const Opening& opening);
std::unique_ptr<Content> open_tokamak(const Opening& opening);

/// Whether a folder is a run, or holds splats.
bool is_document(const std::filesystem::path& folder);
bool has_frames(const std::filesystem::path& folder);
/// Whether it is a dataset's cameras, going by its name.
bool holds_cameras(const std::filesystem::path& path);

}  // namespace trine::viewer
