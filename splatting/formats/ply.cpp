// The PLY of Kerbl et al. 2023 (INRIA), which holds the optimiser's own numbers: logits and logarithms.
#include "splatting/formats/ply.h"

#include <numbers>

#include "splatting/arrays.h"
#include "splatting/formats/encodings.h"
#include "splatting/formats/readers.h"
#include "splatting/formats/writers.h"
#include "splatting/origin.h"

namespace trine::splatting {
namespace {

constexpr std::string_view antialiased_comments[] = {"SplatRenderMode: mip", "postshot.anti_aliasing=1"};

void refuse_other_kinds(const PlyHeader& header, const PlyElement& vertex) {
    if (vertex.has("f_dc_0") || vertex.has("scale_0") || vertex.has("rot_0")) return;
    const PlyElement* faces = header.find("face");
    throw input_error("a {}, not splats: its vertices have no f_dc_0, scale_0 or rot_0",
                      faces != nullptr && faces->count > 0 ? "mesh" : "point cloud");
}

/// What stands for full brightness, if colours are red, green and blue and not harmonics, as nerfstudio can write them.
std::optional<float> plain_white(const PlyElement& vertex) {
    const auto red = std::ranges::find(vertex.properties, "red", &PlyProperty::name);
    if (vertex.has("f_dc_0") || red == vertex.properties.end()) return std::nullopt;
    if (red->type == Scalar::uint8) return UINT8_MAX;
    if (red->type == Scalar::float32 || red->type == Scalar::float64) return 1;
    throw input_error("'red' must be of type uchar, float or double");
}

/// Some programs write scales and opacities themselves under the names of their logarithms and logits. Read as those,
/// every opacity is from 0.5 to 0.73, and most splats are from 1 to 2.7 units wide, which no trainer gives.
void refuse_activated(const Splats& splats, bool is_flat) {
    constexpr std::size_t fewest_to_judge = 32;
    const float lowest = sigmoid(0), highest = sigmoid(1);
    if (splats.size() < fewest_to_judge) return;
    std::size_t narrow = 0;
    for (std::size_t i = 0; i < splats.size(); ++i) {
        const auto scales = splats.scales[i].head(is_flat ? 2 : 3);
        if (splats.opacities[i] < lowest || splats.opacities[i] > highest || scales.minCoeff() < 1) return;
        narrow += scales.minCoeff() > 1 && scales.maxCoeff() < std::numbers::e_v<float> && splats.opacities[i] > lowest;
    }
    if (2 * narrow < splats.size()) return;
    throw input_error(
        "its scales and opacities seem to be plain (activated) values: no scale is negative, and every opacity is from "
        "0 to 1. A splat PLY holds log(scale) and logit(opacity); save it that way");
}

bool has_wide_positions(const PlyHeader& header, const PlyElement& vertex) {
    return header.encoding == PlyHeader::Encoding::ascii ||
           std::ranges::find(vertex.properties, "x", &PlyProperty::name)->type == Scalar::float64;
}

SplatFile read_plain_ply(PlyRows& rows, const PlyElement& vertex) {
    refuse_other_kinds(rows.header(), vertex);
    const bool is_flat = !vertex.has("scale_2"), is_linear = vertex.has("opacity_linear");
    const std::optional<float> white = plain_white(vertex);
    const std::size_t rest_count = vertex.count_prefixed("f_rest_");
    const int degree = degree_of_rest(rest_count);

    constexpr int mean = 0, opacity = 3, colour = 4, rotation = 7, scale = 11;
    const int rest = scale + (is_flat ? 2 : 3);
    std::vector<std::string> names{"x", "y", "z", is_linear ? "opacity_linear" : "opacity"};
    if (white) {
        names.insert(names.end(), {"red", "green", "blue"});
    } else {
        add_numbered(names, "f_dc_", 3);
    }
    add_numbered(names, "rot_", 4);
    add_numbered(names, "scale_", rest - scale);
    add_numbered(names, "f_rest_", rest_count);

    SplatFile file{.format = "PLY"};
    Splats& splats = file.splats;
    std::vector<Eigen::Vector3d> positions;  // if floats might round them
    rows.request(vertex, names, [&](std::size_t i, const double* row) {
        if (!positions.empty()) positions[i] = Eigen::Vector3d(row + mean);
        splats.means[i] = three_values(row + mean);
        splats.opacities[i] = is_linear ? float(row[opacity]) : sigmoid(float(row[opacity]));
        splats.rotations[i] = from_wxyz(Eigen::Vector4d(row + rotation).cast<float>());
        splats.scales[i] =
            scales_from_logs({float(row[scale]), float(row[scale + 1]), is_flat ? -INFINITY : float(row[scale + 2])});
        const std::span<Eigen::Vector3f> harmonics = harmonics_of(splats, i);
        take_harmonics(row + colour, row + rest, rest_count, harmonics);
        if (white) harmonics[0] = harmonic_from_colour(harmonics[0] / *white);
    });
    make_room(file, vertex.count, degree);
    if (has_wide_positions(rows.header(), vertex)) positions.resize(vertex.count);
    rows.read();
    if (!positions.empty()) set_positions(splats, [&](std::size_t i) { return positions[i]; });
    if (!is_linear) refuse_activated(splats, is_flat);
    if (is_flat) file.notes.emplace_back(surfel_note);
    return file;
}

std::string ply_properties(std::string_view type, const std::vector<std::string>& names) {
    std::string text;
    for (const std::string& name : names) text += fmt::format("property {} {}\n", type, name);
    return text;
}

// Not every reader takes an infinity, so opacities of 0 and 1 get large finite logits.
float finite_logit(float opacity) {
    constexpr double largest = 30;
    const double o = std::clamp(opacity, 0.0f, 1.0f);
    return float(std::clamp(std::log(o) - std::log1p(-o), -largest, largest));
}

}  // namespace

bool is_antialiased(const PlyHeader& header) {
    return std::ranges::any_of(header.comments, [](const std::string& comment) {
        return std::ranges::any_of(antialiased_comments, [&](auto mark) { return comment.find(mark) != comment.npos; });
    });
}

const PlyElement& vertices_of(const PlyRows& rows) {
    const PlyElement* vertex = rows.header().find("vertex");
    if (vertex == nullptr) throw input_error("a PLY without a 'vertex' element holds no splats");
    return *vertex;
}

SplatFile read_ply(const InputFile& input) {
    PlyRows rows(input);
    const PlyElement& vertex = vertices_of(rows);
    SplatFile file = vertex.has("packed_position") ? read_compressed_ply(rows, vertex) : read_plain_ply(rows, vertex);
    file.splats.antialiased = is_antialiased(rows.header());
    if (const std::size_t unread = rows.unread(); unread > 0) {
        add_note(file, fmt::format("{} bytes follow the rows that the header promises, and are left out", unread));
    }
    return file;
}

std::string ply_opening(const Splats& splats) {
    const std::string flag = splats.antialiased ? fmt::format("comment {}\n", antialiased_comments[0]) : "";
    return "ply\nformat binary_little_endian 1.0\n" + flag;
}

std::string ply_element(std::string_view name, std::size_t count, std::string_view type,
                        const std::vector<std::string>& properties) {
    return fmt::format("element {} {}\n", name, count) + ply_properties(type, properties);
}

Losses write_ply(const Splats& splats, const Sink& sink) {
    write_commented_ply(splats, "", sink);
    return {};
}

// With the original's order and its empty normals, since some readers know no other layout. Splats with
// an origin get doubles for x, y and z.
void write_commented_ply(const Splats& splats, std::string_view comment, const Sink& sink) {
    constexpr float lowest_log_scale = -80;
    std::vector<std::string> names{"nx", "ny", "nz"};
    add_numbered(names, "f_dc_", 3);
    add_numbered(names, "f_rest_", 3 * (splats.coefficients() - 1));
    names.emplace_back("opacity");
    add_numbered(names, "scale_", 3);
    add_numbered(names, "rot_", 4);
    const std::string comment_line = comment.empty() ? "" : fmt::format("comment {}\n", comment);
    const bool is_wide = !splats.origin.isZero(0);
    sink(as_bytes(ply_opening(splats) + comment_line +
                  ply_element("vertex", splats.size(), is_wide ? "double" : "float", {"x", "y", "z"}) +
                  ply_properties("float", names)));
    sink(as_bytes(ply_closing));
    const std::size_t row_size = 3 * (is_wide ? sizeof(double) : sizeof(float)) + names.size() * sizeof(float);
    write_records(sink, splats.size(), row_size, [&](std::size_t i, Record record) {
        const std::span<const Eigen::Vector3f> harmonics = harmonics_of(splats, i);
        is_wide ? record << Eigen::Vector3d(splats.origin + splats.means[i].cast<double>()) : record << splats.means[i];
        record << Eigen::Vector3f(0, 0, 0) << harmonics[0];
        for (int c = 0; c < 3; ++c) {
            for (const Eigen::Vector3f& coefficient : harmonics.subspan(1)) record << coefficient[c];
        }
        record << finite_logit(splats.opacities[i]) << logs_of_scales(splats.scales[i], lowest_log_scale)
               << to_wxyz(splats.rotations[i]);
    });
}

}  // namespace trine::splatting
