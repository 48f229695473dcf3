#include "engine/output/json.h"

#include "foundation/text/text_file.h"
#include "splatting/formats/json_screen.h"

namespace trine::engine {

std::string to_text(const Json& json) { return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n"; }

std::string to_ascii(const Json& json) {
    return json.is_string() ? json.get<std::string>() : json.dump(-1, ' ', true, Json::error_handler_t::replace);
}

Json read_json(const std::filesystem::path& file) {
    constexpr TextFormat format{.name = "a run's JSON file", .max_mebibytes = 256};
    const std::string text = read_text_file(file, format);
    splatting::screen_json(text, splatting::RepeatedKeys::allowed);
    return Json::parse(text);
}

}  // namespace trine::engine
