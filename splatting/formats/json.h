// The JSON of SOG and glTF.
#pragma once

#include <nlohmann/json.hpp>

#include "splatting/formats/bytes.h"

namespace trine::splatting {

using Json = nlohmann::json;

/// Throws InputError unless it is a well-formed object.
Json parse_json(ByteView text);

/// These throw InputError, naming the key, if it is missing or of another type.
const Json& member(const Json& object, const char* key);
const Json& array_member(const Json& object, const char* key);
const std::string& text_member(const Json& object, const char* key);
std::size_t count_member(const Json& object, const char* key);
std::vector<float> numbers_member(const Json& object, const char* key, std::size_t size);

/// With a value for when it is missing.
std::size_t count_member(const Json& object, const char* key, std::size_t otherwise);
/// Empty if it is missing.
const Json& optional_list(const Json& object, const char* key);

/// `key` names the value in the message.
std::size_t as_count(const Json& value, const char* key);

}  // namespace trine::splatting
