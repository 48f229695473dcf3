#include "engine/output/run_files.h"

#include "engine/output/json.h"
#include "engine/output/provenance.h"

namespace trine::engine {
namespace {

namespace fs = std::filesystem;

/// Checks the keys that every manifest has.
void check_common_keys(const Json& manifest) {
    read_count<int>(manifest.at("format_version"));
    if (!manifest.at("settings").is_object()) throw make_error("its settings are not a table");
    if (!manifest.value("resumed_from", Json::array()).is_array()) throw make_error("its resumed_from is not a list");
    provenance_of(manifest);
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

std::vector<fs::path> NumberedFiles::names_in(const fs::path& run) const {
    std::vector<fs::path> names;
    for (const std::uint64_t number : numbers_in(run)) names.push_back(name(number));
    return names;
}

bool is_run(const fs::path& folder, const RunFormat& format) {
    std::error_code ignored;
    return fs::exists(folder / format.manifest, ignored);
}

Json read_manifest(const fs::path& folder, const RunFormat& format) {
    const fs::path file = folder / format.manifest;
    if (!fs::exists(file)) throw input_error("{} is not a run: it has no {}", folder.string(), format.manifest);
    return reading(file, [&] {
        Json json = read_json(file);
        if (json.value("format", "") != format.name) throw make_error("it does not describe a Trine run");
        require_version(json.at("format_version"), format.version);
        check_common_keys(json);
        return json;
    });
}

std::optional<Json> read_summary(const fs::path& folder, const RunFormat& format) {
    const fs::path file = folder / format.summary;
    if (!fs::exists(file)) return {};
    return reading(file, [&] {
        Json json = read_json(file);
        require_version(json.value("format_version", 0.0), format.version);
        for (const char* key : {"format", "format_version", "build", "settings", "inputs"}) json.erase(key);
        return json;
    });
}

}  // namespace trine::engine
