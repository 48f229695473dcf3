// What a kind of run shows in the viewer: its picture, panels and plots, and its use of the mouse.
#pragma once

#include "apps/viewer/display/input.h"
#include "apps/viewer/navigator.h"
#include "apps/viewer/plot_thread.h"
#include "apps/viewer/request.h"
#include "apps/viewer/ui/screens.h"
#include "apps/viewer/viewport.h"
#include "compute/jobs.h"
#include "engine/kind/registry.h"
#include "engine/output/json.h"
#include "engine/playback/player.h"
#include "splatting/formats/read_meter.h"

namespace trine::viewer {

using engine::Json;
using SnapshotPtr = std::shared_ptr<const engine::Snapshot>;

/// Serialises a content's settings by name, either into JSON or out of it.
class Settings {
public:
    Settings() = default;
    explicit Settings(Json given) : json_(std::move(given)), reads_(true) {}

    /// When reading, a missing key or a value of another type leaves the value unchanged.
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

    /// When reading, the list must have the same length as `values`.
    void numbers(const std::string& key, std::span<float> values);
    void one_of(const std::string& key, std::string& value, std::span<const std::string> names);
    void one_of(const std::string& key, int& index, std::span<const std::string> names);

    [[nodiscard]] const Json& json() const { return json_; }

private:
    static bool is_like(const Json& given, const Json& own);

    Json json_ = Json::object();
    bool reads_ = false;
};

/// It is constructed on the loader's thread, and then used only by the window's.
class Content {
public:
    virtual ~Content() = default;

    /// Names every setting that affects the picture or the plots, or is saved with the view. A change in this list
    /// triggers a new picture.
    virtual void serialise(Settings& settings) = 0;
    /// Moves the camera to show the selection, or everything. If `first`, it also chooses the direction.
    virtual void frame(Navigator& navigator, const engine::Snapshot* snapshot, bool first) = 0;

    /// Called in each frame of the window, before a picture is requested.
    virtual void update(Navigator& /*navigator*/, const engine::Playback& /*playback*/, const Input& /*keys*/) {}
    [[nodiscard]] virtual RenderJob render_job(const SnapshotPtr& snapshot, const Navigator& navigator) = 0;
    /// Empty if there is nothing to plot.
    [[nodiscard]] virtual PlotJob plots(const SnapshotPtr& /*snapshot*/) { return {}; }

    virtual void panels(Navigator& navigator, const engine::Playback& playback) = 0;
    /// Draws over the picture, which shows that snapshot, and may capture a drag.
    virtual void overlay(Viewport& /*viewport*/, const engine::Snapshot* /*shown*/) {}
    /// The user has moved the free camera while the picture was seen through `shown`.
    virtual void camera_moved(Navigator& /*navigator*/, const Camera& /*shown*/) {}

    /// The option that takes a file which is dropped on this content, such as "--cameras"; or null to open the file.
    [[nodiscard]] virtual const char* option_for_dropped(const std::filesystem::path& /*path*/) const {
        return nullptr;
    }
    /// Adds its state to the report that the window's tests read.
    virtual void report(Json& /*json*/, const Viewport& /*viewport*/, const engine::Snapshot* /*shown*/) const {}

    std::string kind;
    std::vector<std::string> notes;
    std::vector<std::filesystem::path> other_files;  ///< further files to watch for changes
    std::optional<std::string> wanted_assignment;    ///< set this to be reopened with one more --set
    std::shared_ptr<engine::SceneRenderer> renderer;
    std::unique_ptr<engine::Player> player;  ///< if it changes with time
};

/// The progress of loading a file. The loader's thread writes it, and the window's reads it.
struct Progress {
    splatting::ReadMeter meter;
    std::atomic<const char*> phase = "Reading";
    std::atomic<double> share = -1;  ///< the fraction done, if known and not given by the meter
};

struct OpenContext {
    const Request& request;
    const engine::FileType* type;  ///< of the first file; null if no kind recognised it
    /// Simulation and drawing each open their own device, so that neither waits in the other's queue.
    std::function<std::shared_ptr<Device>(Job)> open_device;
    std::function<void()> changed;
    Progress& progress;
};

/// What a kind of run adds to the viewer. The kind in engine/NAME/ defines `const ViewerKind& NAME_viewer()`.
struct ViewerKind {
    const engine::Kind& kind;
    /// Throws InputError for a bad file.
    std::unique_ptr<Content> (*open)(const OpenContext& context);
    std::size_t max_files = 1, max_files_with_run = 1;  ///< when the first is an input file, and when it is a run
    std::vector<ExampleGroup> examples;  ///< for the start screen, which joins groups that have the same title
    std::vector<KeyGroup> keys;          ///< for the help card
};

/// Call it before the viewer opens.
void register_viewer(const ViewerKind& kind);
std::vector<ExampleGroup> all_examples();
std::vector<KeyGroup> all_kind_keys();

/// Opens the request with the kind of its first file. Throws InputError if that fails.
std::unique_ptr<Content> open_content(OpenContext context);

/// Whether a folder can be opened, as a run can.
bool is_document(const std::filesystem::path& folder);
/// Its type's `folder_action`, or null.
const char* folder_action(const std::filesystem::path& folder);

}  // namespace trine::viewer
