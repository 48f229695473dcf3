// INRIA's cameras.json, which is a list, and the transforms.json of NeRF and nerfstudio, which is an object.
#include <strings.h>

#include <nlohmann/json.hpp>
#include <numbers>

#include "foundation/text/text_file.h"
#include "splatting/cameras/camera_files.h"
#include "splatting/cameras/photo_file.h"
#include "splatting/checks.h"
#include "splatting/formats/json_screen.h"

namespace trine::splatting {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

constexpr const char* dataparser_name = "dataparser_transforms.json";
constexpr TextFormat json_format{.name = "a camera file", .max_mebibytes = 256, .may_be_pipe = true};

Json parse(const std::string& text) {
    screen_json(text, RepeatedKeys::refused);
    try {
        return Json::parse(text);
    } catch (const Json::exception& error) {
        constexpr std::size_t longest_cause = 200;  // it quotes the token at fault, which may be the whole file
        const std::string_view message = error.what();
        throw input_error("it is neither JSON nor part of a COLMAP model: {}",
                          message.substr(message.find(' ') + 1, longest_cause));
    }
}

/// One camera's object. What it lacks may be in an object that all share.
class Entry {
public:
    Entry(const Json& own, const Json& shared) : own_(own), shared_(shared) {
        if (!own.is_object()) throw input_error("it must be an object, and is of type {}", own.type_name());
    }

    [[nodiscard]] bool has(const char* key) const { return find(key) != nullptr; }
    [[nodiscard]] double number(const char* key) const { return to_number(key, at(key)); }
    [[nodiscard]] double number(const char* key, double otherwise) const { return has(key) ? number(key) : otherwise; }
    [[nodiscard]] int pixels(const char* key) const { return to_pixels(key, number(key)); }

    [[nodiscard]] std::string text(const char* key, const std::string& otherwise) const {
        if (!has(key)) return otherwise;
        const Json& value = at(key);
        if (value.is_number_integer()) return value.dump();
        if (!value.is_string()) throw input_error("{} must be a string, and is of type {}", key, value.type_name());
        return value;
    }

    [[nodiscard]] bool is_true(const char* key) const { return has(key) && at(key) == true; }

    template <int size = 3>
    [[nodiscard]] Eigen::Vector<double, size> vector(const char* key) const {
        return to_vector<size>(key, at(key));
    }

    /// The first three of a list of rows.
    template <int columns>
    [[nodiscard]] Eigen::Matrix<double, 3, columns> matrix(const char* key) const {
        const Json& rows = at(key);
        if (!rows.is_array() || rows.size() < 3 || rows.size() > columns) {
            throw input_error("{} must be a list of {} rows", key, columns == 3 ? "3" : "3 or 4");
        }
        Eigen::Matrix<double, 3, columns> values;
        for (int i = 0; i < 3; ++i) values.row(i) = to_vector<columns>(fmt::format("each row of {}", key), rows[i]);
        return values;
    }

    [[nodiscard]] const Json& at(const char* key) const {
        if (!has(key)) throw input_error("{} is missing", key);
        return *find(key);
    }

private:
    /// Keys match in any case, or "CX" would silently give way to the default.
    [[nodiscard]] const Json* find(const char* key) const {
        for (const Json* object : {&own_, &shared_}) {
            if (!object->is_object()) continue;
            auto found = object->find(key);
            for (auto other = object->begin(); found == object->end() && other != object->end(); ++other) {
                if (strcasecmp(other.key().c_str(), key) == 0) found = other;
            }
            if (found != object->end() && !found->is_null()) return &*found;
        }
        return nullptr;
    }

    static double to_number(std::string_view name, const Json& value) {
        if (!value.is_number()) throw input_error("{} must be a number, and is of type {}", name, value.type_name());
        return value;
    }

    template <int size>
    static Eigen::Vector<double, size> to_vector(std::string_view name, const Json& list) {
        if (!list.is_array() || list.size() != size || !std::ranges::all_of(list, &Json::is_number)) {
            throw input_error("{} must be a list of {} numbers", name, size);
        }
        Eigen::Vector<double, size> values;
        for (int i = 0; i < size; ++i) values[i] = list[i];
        return values;
    }

    const Json &own_, &shared_;
};

void read_principal_point(const Entry& entry, Camera& camera) {
    camera.cx = float(entry.number("cx", camera.width / 2.0));
    camera.cy = float(entry.number("cy", camera.height / 2.0));
}

Camera inria_camera(const Entry& entry, const CameraFileOptions& options) {
    Camera camera{.name = entry.text("img_name", ""), .width = entry.pixels("width"), .height = entry.pixels("height")};
    camera.fx = float(entry.number("fx"));
    camera.fy = float(entry.number("fy"));
    read_principal_point(entry, camera);
    camera.position = (entry.vector("position") - options.origin).cast<float>();
    camera.rotation = entry.matrix<3>("rotation").cast<float>();
    return camera;
}

/// NeRF's synthetic scenes state no size, and name their pictures without the extension.
Eigen::Vector2i frame_size(const Entry& frame, const fs::path& image, const CameraFileOptions& options) {
    if (frame.has("w") || frame.has("h")) return {frame.pixels("w"), frame.pixels("h")};
    for (const char* extension : {"", ".png", ".jpg", ".jpeg"}) {
        if (const auto size = image_size(image.string() + extension)) return *size;
    }
    if (frame.has("fl_x")) throw input_error("w and h are missing, and there is no PNG or JPEG at {}", image.string());
    if (options.width > 0) return {options.width, options.height};
    throw input_error("w and h are missing, and there is no PNG or JPEG at {}; give a size", image.string());
}

std::optional<float> focal_length(const Entry& frame, const char* length_key, const char* angle_key, int pixels) {
    if (frame.has(length_key)) return float(frame.number(length_key));
    if (!frame.has(angle_key)) return {};
    const double angle = frame.number(angle_key);
    if (angle <= 0 || angle >= std::numbers::pi) {
        throw input_error("{} must be in radians, between 0 and pi, and is {}", angle_key, angle);
    }
    return float(pixels / (2 * std::tan(angle / 2)));
}

void read_distortion(const Entry& frame, Camera& camera) {
    camera.fisheye = is_fisheye(frame.text("camera_model", "OPENCV")) || frame.is_true("is_fisheye");
    Eigen::Vector<float, 6> listed = Eigen::Vector<float, 6>::Zero();  // nerfstudio's k1, k2, k3, k4, p1 and p2
    if (frame.has("distortion_params")) listed = frame.vector<6>("distortion_params").cast<float>();
    const auto get = [&](const char* key, float otherwise = 0) { return float(frame.number(key, otherwise)); };
    const float k1 = get("k1", listed[0]), k2 = get("k2", listed[1]), k3 = get("k3", listed[2]),
                k4 = get("k4", listed[3]);
    camera.distortion = {k1, k2, get("p1", listed[4]), get("p2", listed[5]), k3, k4, get("k5"), get("k6")};
    if (camera.fisheye) camera.distortion = {k1, k2, k3, k4};
}

/// A path in the file, which may have been written on Windows.
std::string path_in(const Entry& entry, const char* key) {
    std::string path = entry.text(key, "");
    std::ranges::replace(path, '\\', '/');
    return path;
}

Camera nerf_camera(const Entry& frame, const fs::path& folder, const CameraFileOptions& options) {
    Camera camera{.name = path_in(frame, "file_path")};
    read_distortion(frame, camera);
    const Eigen::Vector2i size = frame_size(frame, folder / camera.name, options);
    camera.width = size.x();
    camera.height = size.y();

    const std::optional<float> fx = focal_length(frame, "fl_x", "camera_angle_x", camera.width);
    const std::optional<float> fy = focal_length(frame, "fl_y", "camera_angle_y", camera.height);
    if (!fx) throw input_error("fl_x or camera_angle_x is missing");
    camera.fx = *fx;
    camera.fy = fy.value_or(*fx);
    read_principal_point(frame, camera);

    // OpenGL's camera has y up and z back. Exporters that scale a scene often scale these axes with it.
    const auto pose = frame.matrix<4>("transform_matrix");
    camera.rotation = (pose.leftCols<3>() * Eigen::Vector3d(1, -1, -1).asDiagonal() / pose.col(0).norm()).cast<float>();
    camera.position = (pose.col(3) - options.origin).cast<float>();
    return camera;
}

/// So that "images/001.jpg" is named as COLMAP would name it. Returns the folder that was dropped.
std::string drop_shared_folder(std::vector<Camera>& cameras) {
    if (cameras.empty()) return "";
    std::string shared = cameras.front().name;
    for (const Camera& camera : cameras) shared.erase(std::ranges::mismatch(shared, camera.name).in1, shared.end());
    const std::size_t length = shared.rfind('/') + 1;
    for (Camera& camera : cameras) camera.name.erase(0, length);
    return shared.erase(length);
}

void read_inria(const Json& entries, CameraList& list) {
    list.file.format = "INRIA cameras.json";
    for (std::size_t i = 0; i < entries.size(); ++i) {
        within(fmt::format("entry {}", i), [&] { list.add(inria_camera(Entry(entries[i], Json()), list.options)); });
    }
}

/// Takes x to scale (transform x).
struct Similarity {
    Eigen::AffineCompact3f transform;
    float scale;
};

Similarity similarity(const Entry& entry, const char* transform_key, const char* scale_key) {
    Similarity found{Eigen::AffineCompact3f::Identity(), float(entry.number(scale_key, 1))};
    if (entry.has(transform_key)) found.transform = entry.matrix<4>(transform_key).cast<float>();
    if (!(found.scale > 0)) throw input_error("{} must be positive, and is {}", scale_key, found.scale);
    return found;
}

/// nerfstudio trains in a frame of its own. Both of its files say how their frame comes from COLMAP's.
void move_to_trained_frame(const Entry& root, const fs::path& dataparser_file, CameraList& list) {
    const Similarity applied = similarity(root, "applied_transform", "applied_scale");
    const std::string text = read_text_file(dataparser_file, json_format);
    within(dataparser_file.filename().string(), [&] {
        const Json dataparser = parse(text);
        const Entry entry(dataparser, dataparser);
        if (!entry.has("transform")) throw input_error("transform is missing");
        const Similarity trained = similarity(entry, "transform", "scale");
        const Eigen::AffineCompact3f between = trained.transform * applied.transform.inverse();
        list.points_to_world.matrix() = trained.scale / applied.scale * between.matrix();
        for (Camera& camera : list.file.cameras) {
            camera.position = trained.scale / applied.scale * (between * camera.position);
            camera.rotation = between.linear() * camera.rotation;
            check(camera);
        }
    });
}

void read_transforms(const Json& root, const fs::path& folder, CameraList& list) {
    list.file.format = "nerfstudio transforms.json";
    const Json& frames = root["frames"];
    for (std::size_t i = 0; i < frames.size(); ++i) {
        within(fmt::format("frame {}", i), [&] {
            const Entry frame(frames[i], root);
            list.add(nerf_camera(frame, folder, list.options));
            list.masks.push_back(frame.has("mask_path") ? folder / path_in(frame, "mask_path") : fs::path());
        });
    }
    list.file.photograph_folders = {folder / drop_shared_folder(list.file.cameras)};

    const Entry shared(root, root);
    if (shared.has("ply_file_path")) list.points_file = folder / path_in(shared, "ply_file_path");
    if (std::error_code ignored; fs::exists(folder / dataparser_name, ignored)) {
        move_to_trained_frame(shared, folder / dataparser_name, list);
        list.file.format += fmt::format(" with {}", dataparser_name);
    } else if (shared.has("applied_transform") && !shared.matrix<4>("applied_transform").isIdentity()) {
        list.note(
            fmt::format("the poses are used as stored, with their applied_transform. If nerfstudio trained the "
                        "splats, copy its {} beside this file; if another trainer did, give its COLMAP model",
                        dataparser_name));
    }
}

void read_either(const Json& root, const fs::path& folder, CameraList& list) {
    if (root.is_array()) {
        read_inria(root, list);
        list.file.photograph_folders = {folder, folder / "images"};
    } else if (root.contains("frames") && root["frames"].is_array()) {
        read_transforms(root, folder, list);
    } else {
        throw input_error("it must be a list of cameras, like cameras.json, or have frames, like transforms.json");
    }
}

}  // namespace

void read_json_cameras(const fs::path& path, CameraList& list) {
    const std::string text = read_text_file(path, json_format);
    within(path.string(), [&] { read_either(parse(text), path.parent_path(), list); });
}

}  // namespace trine::splatting
