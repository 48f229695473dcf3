// The primitives of KHR_gaussian_splatting, and of its early drafts, placed by their nodes and joined.
#include "splatting/arrays.h"
#include "splatting/formats/encodings.h"
#include "splatting/formats/gltf.h"
#include "splatting/formats/gltf_scene.h"
#include "splatting/formats/readers.h"

namespace trine::splatting {
namespace {

using Eigen::Vector3f;
using gltf::Accessor;
using gltf::Document;

constexpr const char* spz_extension = "KHR_gaussian_splatting_compression_spz_2";

/// Null if the object lacks it.
const Json* find_extension(const Json& object, const char* name) {
    return object.contains("extensions") && object["extensions"].contains(name) ? &object["extensions"][name] : nullptr;
}

bool holds_splats(const Json& primitive) {
    return find_extension(primitive, gltf::extension) != nullptr || member(primitive, "attributes").contains("_SCALE");
}

std::size_t splat_count(const Document& document, const Json& primitive) {
    return count_member(document.entry("accessors", count_member(member(primitive, "attributes"), "POSITION")),
                        "count");
}

class Attributes {
public:
    Attributes(const Document& document, const Json& primitive)
        : document_(document), names_(member(primitive, "attributes")), count_(splat_count(document, primitive)) {}

    [[nodiscard]] bool has(const std::string& name) const { return !key_of(name).empty(); }

    [[nodiscard]] Accessor get(const std::string& name, std::size_t min_width) const {
        if (!has(name)) throw input_error("the splats have no attribute {}", name);
        const Accessor accessor = document_.accessor(count_member(names_, key_of(name).c_str()));
        if (accessor.count != count_) {
            throw input_error("{} has {} entries for {} splats", name, accessor.count, count_);
        }
        if (accessor.width < min_width) {
            throw input_error("{} must be a {}", name, gltf::accessor_type(int(min_width)));
        }
        return accessor;
    }

private:
    // Early drafts had an underscore for a prefix.
    [[nodiscard]] std::string key_of(const std::string& name) const {
        for (const std::string& key : {fmt::format("{}:{}", gltf::extension, name), "_" + name, name}) {
            if (names_.contains(key)) return key;
        }
        return "";
    }

    const Document& document_;
    const Json& names_;
    std::size_t count_;
};

SplatFile read_attributes(const Attributes& attributes) {
    int degree = 0;
    while (degree < highest_stored_degree && attributes.has(gltf::harmonic_name(coefficients_of(degree)))) ++degree;
    // Early drafts kept colour and opacity in COLOR_0, which is now only for viewers that know no splats.
    const bool has_harmonic = attributes.has(gltf::harmonic_name(0)), has_opacity = attributes.has("OPACITY");
    const Accessor means = attributes.get("POSITION", 3), scales = attributes.get("SCALE", 3),
                   rotations = attributes.get("ROTATION", 4);
    const Accessor opacities = has_opacity ? attributes.get("OPACITY", 1) : attributes.get("COLOR_0", 3);
    std::vector<Accessor> harmonics{attributes.get(has_harmonic ? gltf::harmonic_name(0) : "COLOR_0", 3)};
    for (std::size_t n = 1; n < coefficients_of(degree); ++n) {
        harmonics.push_back(attributes.get(gltf::harmonic_name(n), 3));
    }

    SplatFile file;
    make_room(file, means.count, degree);
    Splats& splats = file.splats;
    for_each_index(splats.size(), [&](std::size_t i) {
        splats.means[i] = means[i].head<3>();
        splats.scales[i] = scales[i].head<3>();
        splats.rotations[i].coeffs() = rotations[i];
        splats.opacities[i] = opacities[i][has_opacity ? 0 : 3];
        const std::span<Vector3f> own = harmonics_of(splats, i);
        for (std::size_t n = 0; n < own.size(); ++n) own[n] = harmonics[n][i].head<3>();
        if (!has_harmonic) own[0] = harmonic_from_colour(own[0]);
    });
    return file;
}

// The mean colour is encoded exactly, and the higher bands by the curve's slope there.
void encode_as_srgb(Splats& splats) {
    using namespace gltf;
    for_each_index(splats.size(), [&](std::size_t i) {
        const std::span<Vector3f> harmonics = harmonics_of(splats, i);
        const Eigen::Array3f linear = colour_from_harmonic(harmonics[0]), bright = linear.max(srgb_knee);
        const Eigen::Array3f power = (1 + srgb_offset) * bright.pow(1 / srgb_power);
        const Eigen::Array3f slope = (linear > srgb_knee).select(power / (srgb_power * bright), srgb_slope);
        harmonics[0] = harmonic_from_colour((linear > srgb_knee).select(power - srgb_offset, srgb_slope * linear));
        for (Vector3f& k : harmonics.subspan(1)) k.array() *= slope;
    });
}

SplatFile read_nested_spz(const Document& document, const Json& primitive, const Json& spz) {
    SplatFile file = read_spz(document.view(count_member(spz, "bufferView")));
    if (const std::size_t promised = splat_count(document, primitive); promised != file.splats.size()) {
        throw input_error("POSITION promises {} splats, but the SPZ holds {}", promised, file.splats.size());
    }
    return file;
}

SplatFile read_primitive(const Document& document, const Json& primitive) {
    if (primitive.contains("indices")) throw input_error("the splats have indices, which Trine does not read");
    const Json* settings = find_extension(primitive, gltf::extension);
    const Json* spz = settings != nullptr ? find_extension(*settings, spz_extension) : nullptr;
    SplatFile file =
        spz != nullptr ? read_nested_spz(document, primitive, *spz) : read_attributes({document, primitive});
    const auto differs = [&](const char* key, std::string_view usual) {
        return settings != nullptr && settings->contains(key) && text_member(*settings, key) != usual;
    };
    if (differs("kernel", "ellipse")) add_note(file, "splats with another kernel are read as Gaussians");
    if (differs("colorSpace", "srgb_rec709_display")) {
        const std::string& space = text_member(*settings, "colorSpace");
        if (space == "lin_rec709_display") {
            encode_as_srgb(file.splats);
            add_note(file, "linear colours are encoded as sRGB before blending, which only approximates their picture");
        } else {
            add_note(file, fmt::format("colours in the space {} are taken for sRGB", excerpt(space)));
        }
    }
    return file;
}

struct Part {
    const Json* primitive;
    const Eigen::Affine3d* to_world;
};

// Nodes may share a mesh and primitives an accessor, so a small file can describe any number of splats.
std::vector<Part> find_parts(const Document& document, const std::vector<gltf::Instance>& instances, SplatFile& file) {
    constexpr std::size_t spare_splats = 1 << 20, min_cost = 16;  // even an empty primitive takes memory
    std::vector<Part> parts;
    std::size_t cost = 0;
    for (const gltf::Instance& instance : instances) {
        for (const Json& primitive : array_member(document.entry("meshes", instance.mesh), "primitives")) {
            const bool wanted = holds_splats(primitive);
            cost += std::max(min_cost, wanted ? splat_count(document, primitive) : 0);
            if (cost > document.size() + spare_splats) {
                throw input_error("the JSON promises {} splats or more, but the data has only {} bytes", cost,
                                  document.size());
            }
            if (wanted) {
                parts.push_back({&primitive, &instance.to_world});
            } else {
                add_note(file, "meshes that are not splats are left out");
            }
        }
    }
    return parts;
}

}  // namespace

SplatFile read_gltf(const InputFile& input) {
    const Document document(input);
    const std::vector<gltf::Instance> instances = gltf::instances(document);
    SplatFile file{.format = "glTF"};
    const std::vector<Part> parts = find_parts(document, instances, file);
    const Json& used = optional_list(document.json(), "extensionsUsed");
    if (parts.empty() && (!instances.empty() || std::find(used.begin(), used.end(), gltf::extension) == used.end())) {
        throw input_error("{}, not splats: no primitive in its scene has {}",
                          instances.empty() ? "a glTF of other things" : "a mesh", gltf::extension);
    }
    std::vector<Splats> placed;
    for (const Part& part : parts) {
        SplatFile piece = read_primitive(document, *part.primitive);
        gltf::apply(*part.to_world, piece.splats);
        for (const std::string& note : piece.notes) add_note(file, note);
        placed.push_back(std::move(piece.splats));
    }
    file.splats = merge(std::move(placed));
    flip(file.splats, gltf::frame_signs());
    return file;
}

}  // namespace trine::splatting
