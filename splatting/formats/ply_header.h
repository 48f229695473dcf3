// Parses a PLY file's header.
#pragma once

#include <string>

#include "splatting/formats/input_file.h"

namespace trine::splatting {

struct PlyProperty {
    std::string name;
    Scalar type = Scalar::float32;
    std::optional<Scalar> length_type;  ///< of a list
};

struct PlyElement {
    std::string name;
    std::size_t count = 0;
    std::vector<PlyProperty> properties;

    [[nodiscard]] bool has(std::string_view property) const;
    [[nodiscard]] std::size_t count_prefixed(std::string_view prefix) const;
};

struct PlyHeader {
    enum class Encoding { ascii, little_endian, big_endian };

    Encoding encoding = Encoding::ascii;
    std::vector<std::string> comments;
    std::vector<PlyElement> elements;

    /// Null if there is none.
    [[nodiscard]] const PlyElement* find(std::string_view element) const;
};

/// Leaves `cursor` at the data.
PlyHeader read_ply_header(Cursor& cursor);

/// Removes the first word from `text` and returns it. It is empty if none is left.
std::string_view take_word(std::string_view& text);

}  // namespace trine::splatting
