#include "apps/viewer/saved_view.h"

#include "engine/output/json.h"
#include "engine/output/provenance.h"

namespace trine::viewer {
namespace {

namespace fs = std::filesystem;
using engine::Json;

constexpr const char* format = "trine-view";
constexpr int version = 1;

std::vector<std::string> keys_set_by(const Request& request) {
    std::vector<std::string> keys;
    for (const auto& option : request.arguments.values) keys.push_back(option.first.substr(2));  // without the "--"
    for (const std::string& assignment : request.assignments)
        keys.push_back(assignment.substr(0, assignment.find_first_of(" =")));
    return keys;
}

bool is_replaceable(const fs::path& file) {
    const std::optional<Json> view = engine::read_own_json(file);
    return view && (*view)["format"] == format && view->value("format_version", Json()) <= version;
}

Json listed(const Eigen::Vector3f& v) { return {v.x(), v.y(), v.z()}; }

}  // namespace

fs::path view_file_of(const fs::path& document) { return document.string() + ".view.json"; }

Json load_view(const Request& request) {
    const fs::path file = view_file_of(request.files.front());
    if (std::error_code ignored; !fs::exists(file, ignored)) return Json::object();
    return engine::reading(file, [&] {
        Json view = engine::read_json(file);
        if (!view.is_object() || view.value("format", "") != format) throw make_error("it is not a saved view");
        if (const int given = view.at("format_version"); given > version)
            throw make_error("it has format version {}, and this Trine reads up to {}", given, version);
        if (!view.contains("settings")) return view;
        for (const std::string& key : keys_set_by(request)) view["settings"].erase(key);
        return view;
    });
}

void save_view(const fs::path& document, const Json& view) {
    Json whole = {{"format", format}, {"format_version", version}};
    whole.update(view);
    const fs::path file = view_file_of(document);
    if (fs::exists(file) && !is_replaceable(file))
        throw input_error("{} is not a view that this Trine saved; move it or remove it", file.string());
    publish_text(link_target(file), engine::to_text(whole));
}

void save_camera(const fs::path& file, const Camera& camera) {
    const Eigen::Matrix3f& axes = camera.rotation;
    const Json one = {{"id", 0},
                      {"img_name", file.stem()},
                      {"width", camera.width},
                      {"height", camera.height},
                      {"position", listed(camera.position)},
                      {"rotation", {listed(axes.row(0)), listed(axes.row(1)), listed(axes.row(2))}},
                      {"fx", camera.fx},
                      {"fy", camera.fy}};
    publish_text(file, engine::to_text(Json::array({one})));
}

}  // namespace trine::viewer
