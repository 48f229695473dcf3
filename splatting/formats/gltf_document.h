// A .gltf or .glb, with checked access to its buffers. It knows nothing of splats.
#pragma once

#include <Eigen/Core>
#include <list>
#include <map>

#include "splatting/formats/input_file.h"
#include "splatting/formats/json.h"

namespace trine::splatting::gltf {

/// `count` vectors of up to four numbers.
struct Accessor {
    const std::uint8_t* start;
    std::size_t count, stride, width;
    Scalar type;
    double unit;  ///< the largest integer if they are normalised, and otherwise 0

    /// Components beyond `width` are 1.
    Eigen::Vector4f operator[](std::size_t i) const;
};

class Document {
public:
    explicit Document(const InputFile& file);
    Document(const Document&) = delete;
    Document& operator=(const Document&) = delete;

    [[nodiscard]] const Json& json() const { return json_; }
    /// In bytes, of the file and all the buffers that it names.
    [[nodiscard]] std::size_t size() const { return size_; }

    /// An entry of a list at the top, such as "nodes".
    [[nodiscard]] const Json& entry(const char* list, std::size_t index) const;
    [[nodiscard]] ByteView view(std::size_t index) const;
    [[nodiscard]] Accessor accessor(std::size_t index) const;

private:
    ByteView fetch(const std::filesystem::path& folder, const std::string& uri);

    Bytes bytes_;
    std::size_t size_;
    Json json_;
    std::list<Bytes> embedded_;
    std::map<std::string, Bytes> fetched_;  ///< by name, so that a file that is named often is held once
    std::vector<ByteView> buffers_;
};

}  // namespace trine::splatting::gltf
