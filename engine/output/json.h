// Reading and writing the JSON files of a run.
#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>
#include <utility>
#include <vector>

#include "engine/output/json_fwd.h"
#include "foundation/error.h"

namespace trine::engine {

/// Indented text. Bytes that are not UTF-8 are replaced.
std::string to_text(const Json& json);
/// One line of text, with every non-ASCII character escaped. A string value is returned unquoted and unchanged.
std::string to_ascii(const Json& json);

Json read_json(const std::filesystem::path& file);

/// Throws Error unless the value is a non-negative integer that fits a T.
template <class T>
T read_count(const Json& value) {
    if (!value.is_number_unsigned() || !std::in_range<T>(value.get<std::uint64_t>()))
        throw make_error("it has {} in place of a count", to_ascii(value));
    return value.get<T>();
}

template <class T>
std::vector<T> read_counts(const Json& list) {
    std::vector<T> values;
    for (const Json& value : list) values.push_back(read_count<T>(value));
    return values;
}

}  // namespace trine::engine
