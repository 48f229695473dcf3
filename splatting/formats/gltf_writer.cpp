// One primitive of floats. A .gltf has its buffer within it, so that it too is one file.
#include "foundation/rounding.h"
#include "splatting/formats/encodings.h"
#include "splatting/formats/gltf.h"
#include "splatting/formats/json.h"
#include "splatting/formats/uri.h"
#include "splatting/formats/writers.h"
#include "splatting/symmetry.h"

namespace trine::splatting {
namespace {

using Eigen::Vector3f;
using namespace gltf;

struct Attribute {
    std::string name;
    int width;
    std::function<void(std::size_t, Record)> fill;
    ComponentType type = float32;

    [[nodiscard]] std::size_t size() const { return width * (type == float32 ? sizeof(float) : 1); }
};

float linear_from_srgb(float value) {
    if (value <= srgb_slope * srgb_knee) return value / srgb_slope;
    return std::pow((value + srgb_offset) / (1 + srgb_offset), srgb_power);
}

std::vector<Attribute> attributes_of(const Splats& splats) {
    const FlipSigns signs(frame_signs());
    const auto own = [](std::string_view name) { return fmt::format("{}:{}", extension, name); };
    const auto point_colour = [&](std::size_t i, Record record) {  // for viewers that know no splats
        for (const float c : colour_from_harmonic(harmonics_of(splats, i)[0])) {
            record << nearest_byte(255 * linear_from_srgb(c));
        }
        record << nearest_byte(255 * splats.opacities[i]);
    };
    std::vector<Attribute> attributes{
        {"POSITION", 3,
         [&, signs](std::size_t i, Record record) { record << splats.means[i].cwiseProduct(signs.mean).eval(); }},
        {"COLOR_0", 4, point_colour, uint8},
        {own("ROTATION"), 4,
         [&, signs](std::size_t i, Record record) {
             record << unit(splats.rotations[i]).coeffs().cwiseProduct(signs.rotation).eval();
         }},
        {own("SCALE"), 3, [&](std::size_t i, Record record) { record << splats.scales[i].cwiseAbs().eval(); }},
        {own("OPACITY"), 1,
         [&](std::size_t i, Record record) { record << std::clamp(splats.opacities[i], 0.0f, 1.0f); }}};
    for (std::size_t n = 0; n < splats.coefficients(); ++n) {
        attributes.push_back(
            {own(harmonic_name(n)), 3, [&, n, sign = signs.harmonics[n]](std::size_t i, Record record) {
                 record << (sign * harmonics_of(splats, i)[n]).eval();
             }});
    }
    return attributes;
}

void add_bounds(const Splats& splats, Json& accessor) {
    Eigen::AlignedBox3f bounds;
    for (const Vector3f& mean : splats.means) bounds.extend(mean.cwiseProduct(frame_signs().cast<float>()));
    accessor["min"] = {bounds.min().x(), bounds.min().y(), bounds.min().z()};
    accessor["max"] = {bounds.max().x(), bounds.max().y(), bounds.max().z()};
}

/// All but the list of buffers. glTF allows no empty accessor, so no splats make an empty scene.
Json describe(const Splats& splats, const std::vector<Attribute>& attributes) {
    constexpr int vertex_data = 34962;
    Json json = {{"asset", {{"version", "2.0"}, {"generator", "Trine"}}},
                 {"extensionsUsed", Json::array({extension})},
                 {"scene", 0}};
    json["scenes"][0] = Json::object();
    if (splats.size() == 0) return json;
    json["scenes"][0]["nodes"][0] = 0;
    json["nodes"][0]["mesh"] = 0;
    Json primitive = {{"mode", points_mode}};
    primitive["extensions"][extension] = {{"kernel", "ellipse"}, {"colorSpace", "srgb_rec709_display"}};
    std::size_t offset = 0;
    for (std::size_t a = 0; a < attributes.size(); ++a) {
        const Attribute& attribute = attributes[a];
        const std::size_t size = splats.size() * attribute.size();
        primitive["attributes"][attribute.name] = a;
        json["bufferViews"][a] = {{"buffer", 0}, {"byteOffset", offset}, {"byteLength", size}, {"target", vertex_data}};
        json["accessors"][a] = {{"bufferView", a},
                                {"componentType", attribute.type},
                                {"normalized", attribute.type != float32},
                                {"count", splats.size()},
                                {"type", accessor_type(attribute.width)}};
        offset += size;
    }
    add_bounds(splats, json["accessors"][0]);
    json["meshes"][0]["primitives"][0] = primitive;
    return json;
}

class Output {
public:
    explicit Output(const Splats& splats) : splats_(splats), attributes_(attributes_of(splats)) {
        for (const Attribute& attribute : attributes_) buffer_size_ += splats.size() * attribute.size();
    }

    [[nodiscard]] std::size_t buffer_size() const { return buffer_size_; }
    [[nodiscard]] Json json() const { return describe(splats_, attributes_); }

    void write_buffer(const Sink& sink) const {
        for (const Attribute& attribute : attributes_) {
            write_records(sink, splats_.size(), attribute.size(), attribute.fill);
        }
    }

    [[nodiscard]] Losses losses() const {
        Losses losses;
        note_lost_flag(losses, splats_);
        return losses;
    }

private:
    const Splats& splats_;
    std::vector<Attribute> attributes_;
    std::size_t buffer_size_ = 0;
};

}  // namespace

Losses write_glb(const Splats& splats, const Sink& sink) {
    constexpr std::size_t alignment = 4;
    const Output output(splats);
    const bool has_buffer = output.buffer_size() > 0;
    Json json = output.json();
    if (has_buffer) json["buffers"][0]["byteLength"] = output.buffer_size();
    std::string text = json.dump();
    text.resize(round_up(text.size(), alignment), ' ');
    const std::size_t size = sizeof(BinaryHeader) + sizeof(ChunkHeader) + text.size() +
                             (has_buffer ? sizeof(ChunkHeader) + output.buffer_size() : 0);
    if (size > UINT32_MAX) {
        throw input_error("a .glb holds 4 GiB, and these splats take {} bytes; lower their degree", size);
    }

    sink(bytes_of(BinaryHeader{binary_signature, 2, std::uint32_t(size)}));
    sink(bytes_of(ChunkHeader{std::uint32_t(text.size()), json_chunk}));
    sink(as_bytes(text));
    if (has_buffer) sink(bytes_of(ChunkHeader{std::uint32_t(output.buffer_size()), buffer_chunk}));
    output.write_buffer(sink);
    return output.losses();
}

Losses write_gltf(const Splats& splats, const Sink& sink) {
    const std::string opening = "data:application/octet-stream;base64,";
    const Output output(splats);
    Json json = output.json();
    if (output.buffer_size() > 0) json["buffers"][0] = {{"byteLength", output.buffer_size()}, {"uri", opening}};
    // The data streams into its place in the text, and is never held whole.
    const std::string text = json.dump(1) + "\n";
    const std::size_t place = output.buffer_size() > 0 ? text.find(opening) + opening.size() : 0;
    sink(as_bytes(text).first(place));
    encode_base64(sink, [&](const Sink& encoder) { output.write_buffer(encoder); });
    sink(as_bytes(text).subspan(place));
    return output.losses();
}

}  // namespace trine::splatting
