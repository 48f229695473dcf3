#include "splatting/formats/gltf_document.h"

#include "splatting/formats/gltf.h"
#include "splatting/formats/uri.h"

namespace trine::splatting::gltf {
namespace {

struct Chunks {
    ByteView json, buffer;
};

Chunks split_binary(ByteView bytes) {
    const auto header = load<BinaryHeader>(slice(bytes, 0, sizeof(BinaryHeader), "the header").data());
    if (header.version != 2) throw input_error("glTF version {}; Trine reads 2", header.version);
    if (header.size > bytes.size()) {
        throw input_error("the header promises {} bytes, but the data ends after {}", header.size, bytes.size());
    }
    Chunks chunks;
    for (std::size_t offset = sizeof(header); offset < header.size;) {
        const auto chunk = load<ChunkHeader>(slice(bytes, offset, sizeof(ChunkHeader), "a chunk").data());
        const ByteView data = slice(bytes, offset + sizeof(chunk), chunk.size, "a chunk");
        if (chunk.type == json_chunk) chunks.json = data;
        if (chunk.type == buffer_chunk) chunks.buffer = data;
        offset += sizeof(chunk) + data.size();
    }
    if (chunks.json.empty()) throw input_error("there is no chunk of JSON");
    return chunks;
}

// Each of these would change what the bytes mean, or where the splats stand.
void refuse_unknown_extensions(const Json& json) {
    for (const Json& name : optional_list(json, "extensionsRequired")) {
        if (name == "EXT_meshopt_compression" || name == "KHR_meshopt_compression" ||
            name == "EXT_mesh_gpu_instancing" || name == "KHR_draco_mesh_compression") {
            throw input_error("needs the extension {}, which Trine lacks", name.get<std::string>());
        }
    }
}

struct Component {
    ComponentType code;
    Scalar type;
    double largest;
};

constexpr Component components[] = {{int8, Scalar::int8, INT8_MAX},       {uint8, Scalar::uint8, UINT8_MAX},
                                    {int16, Scalar::int16, INT16_MAX},    {uint16, Scalar::uint16, UINT16_MAX},
                                    {uint32, Scalar::uint32, UINT32_MAX}, {float32, Scalar::float32, 0}};

const Component& component_of(const Json& accessor) {
    const std::size_t code = count_member(accessor, "componentType");
    for (const Component& component : components) {
        if (code == component.code) return component;
    }
    throw input_error("{} is not a componentType", code);
}

std::size_t width_of(const Json& accessor) {
    const std::string& type = text_member(accessor, "type");
    for (int width = 1; width <= 4; ++width) {
        if (type == accessor_type(width)) return width;
    }
    throw input_error("an attribute cannot be of type {}", excerpt(type));
}

}  // namespace

Eigen::Vector4f Accessor::operator[](std::size_t i) const {
    Eigen::Array4d values = Eigen::Array4d::Constant(unit != 0 ? unit : 1);
    Column{start + i * stride, width, size_of(type), type}.read(values.data());
    if (unit != 0) values = (values / unit).max(-1);
    return values.cast<float>();
}

Document::Document(const InputFile& file) : bytes_(file.read_all()), size_(bytes_.size()) {
    const bool is_binary = as_text(bytes_).starts_with(as_text(bytes_of(binary_signature)));
    const Chunks chunks = is_binary ? split_binary(bytes_) : Chunks{.json = bytes_};
    json_ = parse_json(chunks.json);
    if (!is_binary) bytes_ = Bytes();
    refuse_unknown_extensions(json_);
    for (const Json& buffer : optional_list(json_, "buffers")) {
        const ByteView data =
            buffer.contains("uri") ? fetch(file.path().parent_path(), text_member(buffer, "uri")) : chunks.buffer;
        buffers_.push_back(slice(data, 0, count_member(buffer, "byteLength"), "a buffer"));
    }
}

ByteView Document::fetch(const std::filesystem::path& folder, const std::string& uri) {
    if (uri.starts_with("data:")) {
        constexpr std::string_view mark = ";base64,";
        const std::size_t start = uri.find(mark);
        if (start == uri.npos) throw input_error("a buffer's data is not in base64");
        return embedded_.emplace_back(decode_base64(std::string_view(uri).substr(start + mark.size())));
    }
    const std::string name = std::filesystem::path(decode_percents(uri)).lexically_normal();
    if (!fetched_.contains(name)) size_ += (fetched_[name] = read_companion(folder, name)).size();
    return fetched_[name];
}

const Json& Document::entry(const char* list, std::size_t index) const {
    const Json& entries = optional_list(json_, list);
    if (index >= entries.size()) throw input_error("'{}' has no entry {}", list, index);
    return entries[index];
}

ByteView Document::view(std::size_t index) const {
    const Json& view = entry("bufferViews", index);
    const std::size_t buffer = count_member(view, "buffer");
    if (buffer >= buffers_.size()) throw input_error("'buffers' has no entry {}", buffer);
    return slice(buffers_[buffer], count_member(view, "byteOffset", 0), count_member(view, "byteLength"),
                 "a buffer view");
}

Accessor Document::accessor(std::size_t index) const {
    constexpr std::size_t widest_stride = 252;
    const Json& json = entry("accessors", index);
    if (json.contains("sparse")) throw input_error("accessor {} is sparse, which Trine does not read", index);
    const Component& component = component_of(json);
    const std::size_t count = count_member(json, "count"), width = width_of(json),
                      size = width * size_of(component.type);
    const std::size_t view_index = count_member(json, "bufferView");
    const std::size_t stride = count_member(entry("bufferViews", view_index), "byteStride", size);
    if (stride < size || stride > widest_stride) {
        throw input_error("accessor {} cannot have a stride of {}", index, stride);
    }
    const ByteView bytes = slice(view(view_index), count_member(json, "byteOffset", 0),
                                 count == 0 ? 0 : (count - 1) * stride + size, fmt::format("accessor {}", index));
    const bool is_normalised = json.contains("normalized") && json["normalized"] == true;
    return {bytes.data(), count, stride, width, component.type, is_normalised ? component.largest : 0};
}

}  // namespace trine::splatting::gltf
