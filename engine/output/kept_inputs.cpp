#include "engine/output/kept_inputs.h"

#include "engine/output/checksum.h"
#include "engine/output/portable_path.h"
#include "engine/output/stored_run.h"
#include "foundation/text/table_reader.h"

namespace trine::engine {
namespace {

namespace fs = std::filesystem;

/// An input that was read from a run's copy keeps the path of that copy's original.
fs::path original_of(const fs::path& input, const char* setting, const RunFormat& format) {
    const fs::path folder = input.parent_path(), run = folder.parent_path();
    if (folder.filename() != metadata_folder || !is_run(run, format)) return input;
    const fs::path original = StoredRun(run, format).input_path(setting);
    return original.empty() ? input : original;
}

void make_paths_portable(Json& settings, const RunFormat& format, const fs::path& run) {
    for (const char* key : format.path_settings) {
        if (settings.value(key, Json()).is_string())
            settings[key] = portable_path(original_of(settings[key].get<std::string>(), key, format), run);
    }
    if (!settings.contains("overrides")) return;
    for (Json& line : settings["overrides"]) {
        for (const auto& [key, copy] : format.file_keys) {
            if (parse_override(line).at_path(key)) line = string_override(key, fs::path(copy).filename().string());
        }
    }
}

/// The path from the home folder still holds if the run is moved alone.
Json describe_large_input(const fs::path& file, const fs::path& run) {
    Json paths = Json::array({portable_path(file, run)});
    if (const auto from_home = path_from_home(file); from_home && paths[0] != *from_home) paths.push_back(*from_home);
    return {{"paths", paths}, {"checksum", Checksum().add_file(file).text()}};
}

}  // namespace

std::string naming_copies(std::string toml, const RunFormat& format) {
    for (const auto& [key, copy] : format.file_keys) {
        const toml::table values = parse_toml(toml, "the input", {});
        if (const toml::node* file = values.at_path(key).node())
            toml = with_string_replaced(toml, *file, fs::path(copy).filename().string());
    }
    return toml;
}

void add_kept_inputs(Json& manifest, const KeptInputs& kept, const RunFormat& format, const fs::path& run) {
    make_paths_portable(manifest["settings"], format, run);
    Json copies = Json::object(), large = Json::object();
    for (const auto& [name, text] : kept.texts) copies[name] = Checksum().add(text).text();
    for (const auto& array : kept.arrays) copies[array.first] = nullptr;  // each dataset has its own checksum
    for (const auto& [role, file] : kept.large) large[role] = describe_large_input(file, run);
    manifest.update({{"copies", copies}, {"large_inputs", large}});
}

}  // namespace trine::engine
