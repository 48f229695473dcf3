#include "splatting/formats/json.h"

#include <cmath>

#include "splatting/formats/json_screen.h"

namespace trine::splatting {

Json parse_json(ByteView text) {
    screen_json(as_text(text), RepeatedKeys::allowed);  // as glTF allows
    try {
        Json json = Json::parse(text.begin(), text.end());
        if (!json.is_object()) throw input_error("the JSON is not an object");
        return json;
    } catch (const Json::parse_error& error) {
        if (error.byte > text.size()) throw input_error("cut short: the JSON has no end");
        const std::string_view rest = as_text(text).substr(error.byte - 1);  // it counts from 1
        throw input_error("the JSON is malformed at byte {}, where it has {}", error.byte, excerpt(rest));
    } catch (const Json::out_of_range&) {
        throw input_error("a number in the JSON is too large");
    }
}

const Json& member(const Json& object, const char* key) {
    const auto found = object.find(key);
    if (found == object.end()) throw input_error("'{}' is missing", key);
    return *found;
}

const Json& array_member(const Json& object, const char* key) {
    const Json& value = member(object, key);
    if (!value.is_array()) throw input_error("'{}' must be a list", key);
    return value;
}

const std::string& text_member(const Json& object, const char* key) {
    const Json& value = member(object, key);
    if (!value.is_string()) throw input_error("'{}' must be a string", key);
    return value.get_ref<const std::string&>();
}

std::size_t as_count(const Json& value, const char* key) {
    constexpr double largest = 0x1p48;  // leaves room to multiply by a record's size
    const double number = value.is_number() ? value.get<double>() : -1;
    if (number >= 0 && number < largest && number == std::floor(number)) return std::size_t(number);
    throw input_error("'{}' must be a whole number from 0 to 2^48", key);
}

std::size_t count_member(const Json& object, const char* key) { return as_count(member(object, key), key); }

std::size_t count_member(const Json& object, const char* key, std::size_t otherwise) {
    return object.contains(key) ? count_member(object, key) : otherwise;
}

const Json& optional_list(const Json& object, const char* key) {
    static const Json empty = Json::array();
    return object.contains(key) ? array_member(object, key) : empty;
}

std::vector<float> numbers_member(const Json& object, const char* key, std::size_t size) {
    const Json& list = array_member(object, key);
    if (list.size() != size || !std::all_of(list.begin(), list.end(), std::mem_fn(&Json::is_number))) {
        throw input_error("'{}' must be a list of {} numbers", key, size);
    }
    return list;
}

}  // namespace trine::splatting
