// Reads a COLMAP model, as text or binary. COLMAP's "camera" is a set of intrinsics that images share: here, a lens.
#include <algorithm>
#include <cstring>
#include <fstream>
#include <map>

#include "foundation/text/decimal.h"
#include "foundation/text/text_file.h"
#include "splatting/cameras/camera_files.h"

namespace trine::splatting {
namespace {

namespace fs = std::filesystem;

constexpr TextFormat text_format{.name = "a COLMAP text file", .max_mebibytes = 4096};  // its points can be many

/// Its parameters are the focal lengths, the principal point, and then those of distortion.
struct LensModel {
    std::string_view name;
    int focal_lengths, distortions;
    bool is_opencv = true;  ///< whether those of distortion are the first of Camera::distortion
};

/// In the order of their numbers in a binary file.
constexpr std::array<LensModel, 18> lens_models = {{
    {"SIMPLE_PINHOLE", 1, 0},
    {"PINHOLE", 2, 0},
    {"SIMPLE_RADIAL", 1, 1},
    {"RADIAL", 1, 2},
    {"OPENCV", 2, 4},
    {"OPENCV_FISHEYE", 2, 4},
    {"FULL_OPENCV", 2, 8},
    {"FOV", 2, 1, false},
    {"SIMPLE_RADIAL_FISHEYE", 1, 1},
    {"RADIAL_FISHEYE", 1, 2},
    {"THIN_PRISM_FISHEYE", 2, 8, false},
    {"RAD_TAN_THIN_PRISM_FISHEYE", 2, 12, false},
    {"SIMPLE_DIVISION", 1, 1, false},
    {"DIVISION", 2, 1, false},
    {"SIMPLE_FISHEYE", 1, 0},
    {"FISHEYE", 2, 0},
    {"EUCM", 2, 2, false},
    {"EQUIRECTANGULAR", 0, 0},
}};

const LensModel& model_named(std::string_view name) {
    const auto found = std::ranges::find(lens_models, name, &LensModel::name);
    if (found != lens_models.end() && found->focal_lengths > 0) return *found;
    throw input_error("the camera model {:.40} is not supported; only those like PINHOLE and OPENCV are", name);
}

/// A record is a line, and its fields are words.
class TextFile {
public:
    explicit TextFile(const fs::path& path) : text_(read_text_file(path, text_format)) {}

    [[nodiscard]] std::string place() const { return fmt::format("line {}", line_number_); }

    bool next_record() {
        if (!rest_.empty()) throw input_error("{}: there is a field too many, '{:.40}'", place(), rest_);
        const bool points_follow = std::exchange(points_follow_, false);
        if (!next_line()) return false;
        if (points_follow && holds_points()) rest_ = {};
        while (rest_.empty() || rest_.front() == '#') {
            if (!next_line()) return false;
        }
        return true;
    }

    template <class T>
    T read(const char* what) {
        const std::string_view text = word(what);
        if (const std::optional<T> value = parse_number<T>(text)) return *value;
        throw input_error("{} must be a {}number, and is '{:.40}'", what, std::is_integral_v<T> ? "whole " : "", text);
    }

    const LensModel& model() { return model_named(word("MODEL")); }

    /// An image's name, which may have spaces.
    std::string name() {
        if (rest_.empty()) throw input_error("NAME is missing");
        return std::string(std::exchange(rest_, {}));
    }

    void skip_points() { points_follow_ = true; }
    void skip_track() { rest_ = {}; }

private:
    static constexpr std::string_view blanks = " \t";

    static std::string_view trimmed(std::string_view text) {
        text = text.substr(0, text.find_last_not_of(blanks) + 1);
        return text.substr(std::min(text.find_first_not_of(blanks), text.size()));
    }

    bool next_line() {
        if (at_ >= text_.size()) return false;
        const std::size_t end = std::min(text_.find('\n', at_), text_.size());
        rest_ = trimmed(std::string_view(text_).substr(at_, end - at_));
        at_ = end + 1;
        ++line_number_;
        return true;
    }

    std::string_view word(const char* what) {
        if (rest_.empty()) throw input_error("{} is missing", what);
        const std::string_view first = rest_.substr(0, rest_.find_first_of(blanks));
        rest_ = trimmed(rest_.substr(first.size()));
        return first;
    }

    /// Each image should have a line of (X, Y, POINT3D_ID), if only an empty one. Scripts often leave that out.
    [[nodiscard]] bool holds_points() const {
        constexpr std::size_t words_before_name = 9;
        std::size_t words = 0;
        for (std::string_view left = rest_; !left.empty(); ++words) {
            const std::string_view next = left.substr(0, left.find_first_of(blanks));
            left = trimmed(left.substr(next.size()));
            if ((words == words_before_name || left.empty()) && !parse_decimal(next)) return false;
        }
        return words % 3 == 0;
    }

    std::string text_;
    std::string_view rest_;
    std::size_t at_ = 0, line_number_ = 0;
    bool points_follow_ = false;
};

/// A count, and then that many records, little-endian.
class BinaryFile {
public:
    explicit BinaryFile(const fs::path& path) {
        refuse_special_file(path, "a COLMAP file");
        stream_.open(path, std::ios::binary);
        if (!stream_) throw input_error("cannot open {}: {}", path.string(), std::strerror(errno));
        std::error_code ignored;
        size_ = fs::file_size(path, ignored);
        count_ = within(path.string(), [&] { return read<std::uint64_t>("the count"); });
    }

    [[nodiscard]] std::string place() const { return fmt::format("record {} of {}", record_, count_); }
    bool next_record() { return record_++ < count_; }

    template <class T>
    T read(const char* what) {
        T value{};
        if (!stream_.read(reinterpret_cast<char*>(&value), sizeof value))
            throw input_error("the file ends in {}", what);
        return value;
    }

    const LensModel& model() {
        const auto number = read<std::uint32_t>("MODEL");
        return model_named(number < lens_models.size() ? lens_models[number].name : fmt::format("number {}", number));
    }

    std::string name() {
        std::string text;
        while (const char letter = read<char>("NAME")) {
            if (text.size() == longest_name) throw input_error("NAME is longer than {} bytes", longest_name);
            text += letter;
        }
        return text;
    }

    void skip_points() { skip_list("points", 24); }
    void skip_track() { skip_list("observations", 8); }

private:
    static constexpr std::size_t longest_name = 4096;

    void skip_list(const char* what, std::size_t item_bytes) {
        const auto count = read<std::uint64_t>("the length of a list");
        if (count > size_ / item_bytes ||
            stream_.ignore(std::streamsize(count * item_bytes)).gcount() != std::streamsize(count * item_bytes))
            throw input_error("the file ends in its {} {}", count, what);
    }

    std::ifstream stream_;
    std::uint64_t size_ = 0, count_ = 0, record_ = 0;
};

using Lenses = std::map<std::uint32_t, Camera>;

void read_lens(auto& file, Lenses& lenses, CameraList& list) {
    const auto id = file.template read<std::uint32_t>("CAMERA_ID");
    if (lenses.contains(id)) throw input_error("camera {} appears twice", id);
    Camera& lens = lenses[id];
    const LensModel& model = file.model();
    lens.width = to_pixels("WIDTH", double(file.template read<std::uint64_t>("WIDTH")));
    lens.height = to_pixels("HEIGHT", double(file.template read<std::uint64_t>("HEIGHT")));

    const auto parameter = [&](const char* what) { return float(file.template read<double>(what)); };
    lens.fx = parameter("the focal length");
    lens.fy = model.focal_lengths == 2 ? parameter("fy") : lens.fx;
    lens.cx = parameter("cx");
    lens.cy = parameter("cy");
    lens.fisheye = is_fisheye(model.name);
    for (int i = 0; i < model.distortions; ++i) {
        const float value = parameter("a parameter of distortion");
        if (model.is_opencv) lens.distortion[i] = value;
        if (!model.is_opencv && value != 0) list.ignored_lens = model.name;
    }
}

/// The file's pose takes the world to the camera: x' = R x + t.
Camera read_image(auto& file, const Lenses& lenses, const Eigen::Vector3d& origin) {
    const auto number = [&](const char* what) { return file.template read<double>(what); };
    file.template read<std::uint32_t>("IMAGE_ID");
    const Eigen::Quaterniond turn{number("QW"), number("QX"), number("QY"), number("QZ")};  // braces fix the order
    const Eigen::Vector3d shift{number("TX"), number("TY"), number("TZ")};
    const auto id = file.template read<std::uint32_t>("CAMERA_ID");
    if (!lenses.contains(id)) throw input_error("the model has no camera {}", id);
    if (turn.norm() == 0) throw input_error("its quaternion is 0");

    Camera camera = lenses.at(id);
    camera.name = file.name();
    const Eigen::Matrix3d to_world = turn.normalized().toRotationMatrix().transpose();
    camera.rotation = to_world.cast<float>();
    camera.position = (-to_world * shift - origin).cast<float>();
    file.skip_points();
    return camera;
}

SparsePoint read_point(auto& file) {
    const auto number = [&](const char* what) { return float(file.template read<double>(what)); };
    const auto channel = [&](const char* what) { return float(file.template read<std::uint8_t>(what)) / UINT8_MAX; };
    file.template read<std::uint64_t>("POINT3D_ID");
    const SparsePoint point{{number("X"), number("Y"), number("Z")}, {channel("R"), channel("G"), channel("B")}};
    number("ERROR");
    file.skip_track();
    return point;
}

template <class File>
void each_record(const fs::path& path, const auto& read) {
    File file(path);
    within(path.string(), [&] {
        while (file.next_record()) within(file.place(), [&] { read(file); });
    });
}

template <class File>
void read_model(const fs::path& cameras, const fs::path& images, CameraList& list) {
    Lenses lenses;
    each_record<File>(cameras, [&](File& file) { read_lens(file, lenses, list); });
    each_record<File>(images, [&](File& file) { list.add(read_image(file, lenses, list.options.origin)); });
}

}  // namespace

bool is_fisheye(std::string_view model) { return model_named(model).name.ends_with("FISHEYE"); }

std::vector<SparsePoint> read_colmap_points(const fs::path& path) {
    std::vector<SparsePoint> points;
    const auto read = [&](auto& file) { points.push_back(read_point(file)); };
    path.extension() == ".bin" ? each_record<BinaryFile>(path, read) : each_record<TextFile>(path, read);
    return points;
}

void read_colmap(const fs::path& folder, const std::string& extension, CameraList& list) {
    const bool binary = extension == ".bin";
    list.file.format = binary ? "COLMAP binary model" : "COLMAP text model";
    const auto read = binary ? read_model<BinaryFile> : read_model<TextFile>;
    read(folder / ("cameras" + extension), folder / ("images" + extension), list);
    std::ranges::stable_sort(list.file.cameras, {}, &Camera::name);  // COLMAP's own order means nothing
    for (const char* data_set : {".", "..", "../.."}) {              // the model may be in its sparse/ or sparse/0/
        for (const char* images : {".", "images"}) list.file.photograph_folders.push_back(folder / data_set / images);
    }
    for (const std::string& ending : {extension, std::string(".ply")}) {
        const fs::path points = folder / ("points3D" + ending);
        if (std::error_code ignored; list.points_file.empty() && fs::exists(points, ignored)) list.points_file = points;
    }
}

}  // namespace trine::splatting
