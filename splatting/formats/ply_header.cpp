#include "splatting/formats/ply_header.h"

#include "foundation/text/decimal.h"

namespace trine::splatting {
namespace {

constexpr std::size_t longest_header = 1 << 20;

struct TypeName {
    std::string_view old_name, new_name;
    Scalar type;
};

constexpr TypeName type_names[] = {
    {"char", "int8", Scalar::int8},        {"uchar", "uint8", Scalar::uint8},      {"short", "int16", Scalar::int16},
    {"ushort", "uint16", Scalar::uint16},  {"int", "int32", Scalar::int32},        {"uint", "uint32", Scalar::uint32},
    {"int64", "int64", Scalar::int64},     {"uint64", "uint64", Scalar::uint64},   {"half", "float16", Scalar::float16},
    {"float", "float32", Scalar::float32}, {"double", "float64", Scalar::float64},
};

Scalar parse_type(std::string_view word) {
    for (const TypeName& name : type_names) {
        if (word == name.old_name || word == name.new_name) return name.type;
    }
    throw input_error("{} is not a type", excerpt(word));
}

PlyHeader::Encoding parse_encoding(std::string_view word) {
    if (word == "ascii") return PlyHeader::Encoding::ascii;
    if (word == "binary_little_endian") return PlyHeader::Encoding::little_endian;
    if (word == "binary_big_endian") return PlyHeader::Encoding::big_endian;
    throw input_error("{} is not an encoding", excerpt(word));
}

PlyElement parse_element(std::string_view text) {
    PlyElement element{.name = std::string(take_word(text))};
    const std::string_view count = take_word(text);
    const auto rows = parse_number<std::size_t>(count);
    if (!rows) throw input_error("{} is not a count", excerpt(count));
    element.count = *rows;
    return element;
}

PlyProperty parse_property(std::string_view text) {
    PlyProperty property;
    std::string_view type = take_word(text);
    if (type == "list") {
        property.length_type = parse_type(take_word(text));
        type = take_word(text);
    }
    property.type = parse_type(type);
    property.name = take_word(text);
    return property;
}

void parse_line(std::string_view keyword, std::string_view rest, PlyHeader& header) {
    if (keyword == "comment" || keyword == "obj_info") {
        header.comments.emplace_back(rest);
    } else if (keyword == "format") {
        header.encoding = parse_encoding(take_word(rest));
    } else if (keyword == "element") {
        header.elements.push_back(parse_element(rest));
    } else if (keyword == "property") {
        if (header.elements.empty()) throw input_error("a property comes before any element");
        header.elements.back().properties.push_back(parse_property(rest));
    } else if (!keyword.empty()) {
        throw input_error("{} is not a keyword", excerpt(keyword));
    }
}

void skip_signature(Cursor& cursor) {
    std::string_view line = cursor.line().value_or("");
    take_word(line);
    if (!take_word(line).empty()) throw input_error("lines must end with a line feed, and none follows 'ply'");
}

}  // namespace

bool PlyElement::has(std::string_view property) const {
    return std::ranges::find(properties, property, &PlyProperty::name) != properties.end();
}

std::size_t PlyElement::count_prefixed(std::string_view prefix) const {
    return std::ranges::count_if(properties, [&](const PlyProperty& each) { return each.name.starts_with(prefix); });
}

const PlyElement* PlyHeader::find(std::string_view element) const {
    const auto found = std::ranges::find(elements, element, &PlyElement::name);
    return found == elements.end() ? nullptr : &*found;
}

PlyHeader read_ply_header(Cursor& cursor) {
    PlyHeader header;
    bool has_format = false;
    skip_signature(cursor);
    while (true) {
        std::string_view line = cursor.line().value_or("");
        const std::string_view keyword = take_word(line);
        if (keyword == "end_header") break;
        if (cursor.left() == 0) throw input_error("cut short: the header has no end_header");
        if (cursor.offset() > longest_header) throw input_error("no end_header in {} bytes", longest_header);
        has_format |= keyword == "format";
        try {
            parse_line(keyword, line, header);
        } catch (const InputError& error) {
            throw input_error("line {} of the header: {}", cursor.line_number(), error.what());
        }
    }
    if (!has_format) throw input_error("the header has no format line");
    return header;
}

std::string_view take_word(std::string_view& text) {
    const auto is_blank = [](char c) { return c == ' ' || c == '\t' || c == '\r'; };
    const auto begin = std::ranges::find_if_not(text, is_blank);
    const auto end = std::find_if(begin, text.end(), is_blank);
    text = {end, text.end()};
    return {begin, end};
}

}  // namespace trine::splatting
