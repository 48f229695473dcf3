#include "splatting/formats/ply_rows.h"

#include <cmath>

#include "foundation/text/decimal.h"
#include "splatting/arrays.h"
#include "splatting/formats/readers.h"

namespace trine::splatting {
namespace {

using Encoding = PlyHeader::Encoding;

constexpr int unwanted = -1;

InputError ends_early(const PlyElement& element, std::size_t rows) {
    return truncation_error(element.count, rows,
                            element.name == "vertex" ? "splats" : "rows of " + excerpt(element.name));
}

bool has_lists(const PlyElement& element) {
    return std::ranges::any_of(element.properties, [](const PlyProperty& p) { return p.length_type.has_value(); });
}

/// In binary, with every list empty.
std::size_t row_size(const PlyElement& element) {
    std::size_t size = 0;
    for (const PlyProperty& property : element.properties) {
        size += size_of(property.length_type.value_or(property.type));
    }
    return size;
}

std::size_t list_length(double stored) {
    constexpr double longest = 0x1p32;
    if (stored >= 0 && stored < longest && stored == std::floor(stored)) return std::size_t(stored);
    throw input_error("a list's length is {}", stored);
}

double take_number(std::string_view& line, std::size_t line_number) {
    const std::string_view word = take_word(line);
    if (word.empty()) {
        throw input_error("line {} is cut short: it has fewer numbers than the header lists", line_number);
    }
    if (const std::optional<double> value = parse_decimal(word)) return *value;
    throw input_error("line {}: {} is not a number", line_number, excerpt(word));
}

std::optional<std::string_view> next_filled_line(Cursor& cursor) {
    while (const std::optional<std::string_view> line = cursor.line()) {
        if (std::string_view rest = *line; !take_word(rest).empty()) return line;
    }
    return std::nullopt;
}

}  // namespace

PlyRows::PlyRows(const InputFile& file) : file_(file), cursor_(file), header_(read_ply_header(cursor_)) {
    for (const PlyElement& element : header_.elements) {
        requests_.push_back({.slots = std::vector(element.properties.size(), unwanted)});
    }
}

void PlyRows::request(const PlyElement& element, const std::vector<std::string>& names, Receiver receiver) {
    Request& request = requests_[&element - header_.elements.data()];
    for (const std::string& name : names) {
        const auto found = std::ranges::find(element.properties, name, &PlyProperty::name);
        if (found == element.properties.end()) throw input_error("'{}' has no property '{}'", element.name, name);
        if (found->length_type) throw input_error("'{}' is a list, and must be one number", name);
        if (std::ranges::count(element.properties, name, &PlyProperty::name) > 1) {
            throw input_error("'{}' has more than one property '{}'", element.name, name);
        }
        request.slots[found - element.properties.begin()] = int(request.width++);
    }
    request.receiver = std::move(receiver);
    require_room();
}

void PlyRows::require_room() const {
    const bool is_text = header_.encoding == Encoding::ascii;
    std::size_t left = cursor_.left() + (is_text ? 1 : 0);  // the last line needs no line feed
    for (const PlyElement& element : header_.elements) {
        const std::size_t least = is_text ? 2 * element.properties.size() : row_size(element);
        if (least == 0) continue;
        if (element.count > left / least) {
            if (!is_text && !has_lists(element)) throw ends_early(element, left / least);
            throw input_error("{} at most", ends_early(element, left / least).what());
        }
        left -= element.count * least;
    }
}

void PlyRows::read() {
    for (std::size_t i = 0; i < requests_.size(); ++i) {
        const PlyElement& element = header_.elements[i];
        if (element.properties.empty()) continue;
        if (header_.encoding == Encoding::ascii) {
            read_text(element, requests_[i]);
        } else if (has_lists(element)) {
            read_ragged(element, requests_[i]);
        } else {
            read_regular(element, requests_[i]);
        }
    }
}

std::size_t PlyRows::unread() {
    const std::size_t left = cursor_.left();
    return header_.encoding != Encoding::ascii || next_filled_line(cursor_) ? left : 0;
}

void PlyRows::read_text(const PlyElement& element, const Request& request) {
    std::vector<double> values(request.width);
    for (std::size_t row = 0; row < element.count; ++row) {
        std::optional<std::string_view> line = next_filled_line(cursor_);
        if (!line) throw ends_early(element, row);
        if (!request.receiver) continue;
        for (std::size_t i = 0; i < element.properties.size(); ++i) {
            const double value = take_number(*line, cursor_.line_number());
            if (request.slots[i] != unwanted) values[request.slots[i]] = value;
            if (!element.properties[i].length_type) continue;
            for (std::size_t n = list_length(value); n > 0; --n) take_number(*line, cursor_.line_number());
        }
        if (!take_word(*line).empty()) {
            throw input_error("line {} has more numbers than the header lists", cursor_.line_number());
        }
        request.receiver(row, values.data());
    }
}

void PlyRows::read_ragged(const PlyElement& element, const Request& request) {
    std::vector<double> values(request.width);
    for (std::size_t row = 0; row < element.count; ++row) {
        const auto held = [&](std::size_t size) {
            return size <= cursor_.left() ? size : throw ends_early(element, row);
        };
        for (std::size_t i = 0; i < element.properties.size(); ++i) {
            const PlyProperty& property = element.properties[i];
            const Scalar type = property.length_type.value_or(property.type);
            const Column column{.start = cursor_.take(held(size_of(type))).data(),
                                .type = type,
                                .big_endian = header_.encoding == Encoding::big_endian};
            double value = 0;
            column.read(&value);
            if (request.slots[i] != unwanted) values[request.slots[i]] = value;
            if (property.length_type) cursor_.skip(held(list_length(value) * size_of(property.type)));
        }
        if (request.receiver) request.receiver(row, values.data());
    }
}

// Rows of one size can be found without reading those before, so each core fetches and decodes its own blocks.
void PlyRows::read_regular(const PlyElement& element, const Request& request) {
    const std::size_t stride = row_size(element), start = cursor_.offset();
    if (element.count > cursor_.left() / stride) throw ends_early(element, cursor_.left() / stride);
    cursor_.skip(element.count * stride);
    if (!request.receiver) return;
    for_blocks(element.count, [&](std::size_t begin, std::size_t end) {
        const Bytes block = file_.read(start + begin * stride, (end - begin) * stride);
        const auto values = std::make_unique_for_overwrite<double[]>((end - begin) * request.width);
        Column column{.start = block.data(),
                      .count = end - begin,
                      .stride = stride,
                      .big_endian = header_.encoding == Encoding::big_endian};
        for (std::size_t i = 0; i < element.properties.size(); ++i) {
            column.type = element.properties[i].type;
            if (request.slots[i] != unwanted) column.read(&values[request.slots[i]], request.width);
            column.start += size_of(column.type);
        }
        for (std::size_t row = begin; row < end; ++row) request.receiver(row, &values[(row - begin) * request.width]);
    });
}

void add_numbered(std::vector<std::string>& names, std::string_view prefix, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) names.push_back(fmt::format("{}{}", prefix, i));
}

}  // namespace trine::splatting
