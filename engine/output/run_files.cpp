#include "engine/output/run_files.h"

#include "engine/output/provenance.h"
#include "engine/tokamak/tokamak_files.h"
#include "foundation/text/text_file.h"
#include "splatting/formats/json_screen.h"

namespace trine::engine {
namespace {

namespace fs = std::filesystem;

/// What every kind of manifest has.
void check_heading(const Json& manifest) {
    whole<int>(manifest.at("format_version"));
    if (!manifest.at("settings").is_object()) throw make_error("its settings are not a table");
    if (!manifest.value("resumed_from", Json::array()).is_array()) throw make_error("its resumed_from is not a list");
    stamp_of(manifest);
}

}  // namespace

fs::path NumberedFiles::name(std::uint64_t number) const { return fmt::format("{}{:0{}}.h5", prefix, number, digits); }

std::optional<std::uint64_t> NumberedFiles::number_of(const fs::path& file) const {
    const std::string text = file.filename();
    const std::uint64_t number = std::strtoull(text.c_str() + (text.find('_') + 1), nullptr, 10);
    return text == name(number).filename() ? std::optional(number) : std::nullopt;
}

std::vector<std::uint64_t> NumberedFiles::numbers_in(const fs::path& run) const {
    std::vector<std::uint64_t> numbers;
    for (const fs::path& file : fs::directory_iterator((run / prefix).parent_path())) {
        if (const auto number = number_of(file)) numbers.push_back(*number);
    }
    std::ranges::sort(numbers);
    return numbers;
}

std::string to_text(const Json& json) { return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n"; }

std::string to_ascii(const Json& json) {
    return json.is_string() ? json.get<std::string>() : json.dump(-1, ' ', true, Json::error_handler_t::replace);
}

Json read_json(const fs::path& file) {
    constexpr TextFormat format{.name = "a run's JSON file", .most_mebibytes = 256};
    const std::string text = read_text_file(file, format);
    splatting::screen_json(text, splatting::RepeatedKeys::allowed);
    return Json::parse(text);
}

Json read_manifest(const fs::path& folder, const RunFiles& kind) {
    const fs::path file = folder / kind.manifest;
    if (!fs::exists(file)) {
        throw input_error("{} is not a run, which is a folder with a {}, a {} or a {}", folder.string(),
                          robot_files.manifest, plasma_files.manifest, tokamak_files.manifest);
    }
    return reading(file, [&] {
        Json json = read_json(file);
        if (json.value("format", "") != kind.format) throw make_error("it does not describe a Trine run");
        require_version(json.at("format_version"), kind.version);
        check_heading(json);
        return json;
    });
}

std::optional<Json> read_summary(const fs::path& folder, const RunFiles& kind) {
    const fs::path file = folder / kind.summary;
    if (!fs::exists(file)) return {};
    return reading(file, [&] {
        Json json = read_json(file);
        require_version(json.value("format_version", 0.0), kind.version);
        for (const char* key : {"format", "format_version", "build", "settings", "inputs"}) json.erase(key);
        return json;
    });
}

}  // namespace trine::engine
