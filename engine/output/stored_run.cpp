#include "engine/output/stored_run.h"

#include "engine/output/portable_path.h"
#include "engine/output/provenance.h"
#include "foundation/text/table_reader.h"

namespace trine::engine {
namespace {

namespace fs = std::filesystem;

constexpr const char *id_attribute = "trine_run_id", *name_attribute = "trine_file_name";

/// Checks the keys that every manifest has, so that later uses need not.
void check_common_keys(const Json& manifest) {
    read_count<int>(manifest.at("format_version"));
    read_count<int>(manifest.value("first_format_version", Json(1U)));
    read_count<std::int64_t>(manifest.value("checkpoint_every", Json(0U)));
    if (!manifest.at("settings").is_object()) throw make_error("its settings are not a table");
    if (!manifest.value("resumed_from", Json::array()).is_array()) throw make_error("its resumed_from is not a list");
    for (const char* key : {"copies", "large_inputs"}) {
        if (!manifest.value(key, Json::object()).is_object()) throw make_error("its {} are not a table", key);
    }
    if (manifest["format_version"] > 1 && !manifest.at("run_id").is_string()) throw make_error("it has no run_id");
    provenance_of(manifest);
}

Json load_manifest(const fs::path& folder, const RunFormat& format) {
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

}  // namespace

void write_identity(const hdf5::Object& file, const std::string& run_id, const fs::path& name) {
    file.set_ascii(id_attribute, run_id);
    file.set_ascii(name_attribute, name.string());
}

StoredRun::StoredRun(fs::path folder, const RunFormat& format)
    : folder_(std::move(folder)), format_(&format), manifest_(load_manifest(folder_, format)) {}

StoredRun::StoredRun(fs::path folder, const RunFormat& format, Json manifest)
    : folder_(std::move(folder)), format_(&format), manifest_(std::move(manifest)) {}

std::string StoredRun::id() const {
    if (manifest_["format_version"] > 1) return manifest_["run_id"];
    return fmt::format("{:016x}", Checksum().add(to_text(manifest_)).value());
}

int StoredRun::first_version() const { return manifest_.value("first_format_version", manifest_["format_version"]); }

hdf5::Object StoredRun::open(const fs::path& name) const {
    hdf5::Object file = open_versioned(folder_ / name, format_->version);
    if (first_version() == 1 && !file.has_attribute(id_attribute)) return file;
    if (!file.has_attribute(id_attribute) || file.text_attribute(id_attribute) != id())
        throw make_error("it belongs to another run");
    if (const std::string own = file.text_attribute(name_attribute); own != name.string())
        throw make_error("it is a copy of {}", own);
    return file;
}

std::optional<Json> StoredRun::read_summary() const {
    const fs::path file = folder_ / format_->summary;
    if (!fs::exists(file)) return {};
    return reading(file, [&] {
        Json json = read_json(file);
        require_version(json.value("format_version", 0.0), format_->version);
        if (json.value("run_id", "") != manifest_.value("run_id", "")) throw make_error("it belongs to another run");
        for (const char* key : {"format", "format_version", "run_id", "build", "settings", "inputs"}) json.erase(key);
        return json;
    });
}

void StoredRun::verify_output() const {
    for (const fs::path& name : files_of_run(folder_, *format_)) {
        if (name.extension() == ".h5" && format_->is_data(name) && name.parent_path() != checkpoint_folder)
            read_file(name, [](const hdf5::Object& file) { file.verify(); });
    }
}

void StoredRun::verify_copies() const {
    for (const char* name : format_->input_copies) {
        if (manifest_.contains("copies") && has_copy(name)) std::ignore = checked_copy(name);
    }
}

fs::path StoredRun::input_path(const char* setting) const {
    const Json stored = settings().value(setting, Json());
    return stored.is_string() ? resolve_path(stored.get<std::string>(), folder_) : fs::path();
}

std::vector<fs::path> StoredRun::input_paths() const {
    std::vector<fs::path> paths;
    for (const char* setting : format_->path_settings) {
        if (fs::path path = input_path(setting); !path.empty()) paths.push_back(std::move(path));
    }
    for (const std::string& role : large_inputs()) std::ranges::copy(places_of(role), back_inserter(paths));
    return paths;
}

Json StoredRun::resolved_settings() const {
    Json resolved = settings();
    for (const char* setting : format_->path_settings) {
        if (const fs::path path = input_path(setting); !path.empty()) resolved[setting] = path;
    }
    return resolved;
}

std::vector<std::string> StoredRun::overrides() const {
    return read_manifest([&](const Json& manifest) {
        auto lines = manifest.at("settings").value("overrides", std::vector<std::string>());
        for (std::string& line : lines) {
            for (const auto& [key, copy] : format_->file_keys) {
                if (has_copy(copy) && parse_override(line).at_path(key))
                    line = string_override(key, fs::absolute(folder_ / copy).string());
            }
        }
        return lines;
    });
}

bool StoredRun::has_copy(const char* name) const {
    return manifest_.contains("copies") ? manifest_["copies"].contains(name) : fs::exists(folder_ / name);
}

fs::path StoredRun::checked_copy(const std::string& name) const {
    fs::path file = folder_ / name;
    if (!fs::exists(file)) throw input_error("{} is missing", file.string());
    if (file.extension() == ".h5") {
        read_file(name, [](const hdf5::Object& copy) { copy.verify(); });
    } else if (const Json checksum = manifest_.value("copies", Json::object()).value(name, Json());
               !checksum.is_null() && checksum != Checksum().add_file(file).text()) {
        throw input_error("{} has changed since the run wrote it", file.string());
    }
    return file;
}

std::vector<std::string> StoredRun::large_inputs() const {
    std::vector<std::string> roles;
    if (!manifest_.contains("large_inputs")) return roles;
    for (const auto& input : manifest_["large_inputs"].items()) roles.push_back(input.key());
    return roles;
}

std::vector<fs::path> StoredRun::places_of(const std::string& role) const {
    return read_manifest([&](const Json& manifest) {
        std::vector<fs::path> places;
        for (const Json& path : manifest.at("large_inputs").at(role).at("paths"))
            places.push_back(resolve_path(path.get<std::string>(), folder_));
        places.push_back(fs::absolute(folder_ / places.at(0).filename()));
        return places;
    });
}

fs::path StoredRun::find_large_input(const std::string& role) const {
    const std::vector<fs::path> places = places_of(role);
    const Json checksum = manifest_["large_inputs"][role].value("checksum", Json());
    std::optional<fs::path> changed;
    for (const fs::path& place : places) {
        if (!fs::exists(place)) continue;
        if (checksum == Checksum().add_file(place).text()) return place;
        changed = changed.value_or(place);
    }
    throw input_error("{} needs {} for its {}, and that {}; put the original there, or in the run's folder",
                      folder_.string(), changed.value_or(places.front()).string(), role,
                      changed ? "has changed since the run was made" : "is missing");
}

}  // namespace trine::engine
