#include "engine/output/provenance.h"

#include <fcntl.h>
#include <fmt/ranges.h>
#include <link.h>

#include <sstream>

#include "engine/output/json.h"
#include "foundation/text/table_reader.h"

namespace trine::engine {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t longest_value_shown = 60, build_id_bytes = 6;

/// Settings that may change when a run of any kind is resumed. The effect of the overrides is part of `inputs`.
constexpr std::array always_ignored_settings{"overrides", "backend", "device", "threads", "ranks", "steps"};

/// The first object that the loader lists is the program itself.
int find_build_id(dl_phdr_info* program, std::size_t /*size*/, void* found) {
    const auto padded = [](std::size_t bytes) { return (bytes + 3) / 4 * 4; };
    for (const ElfW(Phdr) & segment : std::span(program->dlpi_phdr, program->dlpi_phnum)) {
        if (segment.p_type != PT_NOTE) continue;
        const auto* notes = std::bit_cast<const unsigned char*>(program->dlpi_addr + segment.p_vaddr);
        for (std::size_t at = 0; at + sizeof(ElfW(Nhdr)) <= segment.p_memsz;) {
            const auto& note = *reinterpret_cast<const ElfW(Nhdr)*>(notes + at);
            at += sizeof note + padded(note.n_namesz);
            if (note.n_type == NT_GNU_BUILD_ID) {
                const std::span id(notes + at, std::min<std::size_t>(note.n_descsz, build_id_bytes));
                *static_cast<std::string*>(found) = fmt::format(", build {:02x}", fmt::join(id, ""));
            }
            at += padded(note.n_descsz);
        }
    }
    return 1;
}

bool is_checksum(const Json& value) { return value.is_string() && Checksum::is_text(value.get<std::string>()); }

std::string shown(const Json& value) {
    return value.is_null() ? "not given" : value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

void compare(const std::string& name, const Json& earlier, const Json& now, std::vector<std::string>& phrases) {
    const auto inner = [&](const std::string& key) { return name.empty() ? key : fmt::format("{}.{}", name, key); };
    const auto is_table = [](const Json& value) { return value.is_object() || value.is_null(); };
    if (is_table(earlier) && is_table(now)) {
        const auto member = [](const Json& of, const std::string& key) { return of.contains(key) ? of[key] : Json(); };
        for (const auto& item : earlier.items())
            compare(inner(item.key()), item.value(), member(now, item.key()), phrases);
        for (const auto& item : now.items()) {
            if (!earlier.contains(item.key())) compare(inner(item.key()), Json(), item.value(), phrases);
        }
    } else if (earlier != now) {
        const std::string was = shown(earlier), is = shown(now);
        const bool telling =
            !is_checksum(earlier) && !is_checksum(now) && std::max(was.size(), is.size()) <= longest_value_shown;
        phrases.push_back(telling ? fmt::format("{} was {} and is now {}", name, was, is) : name + " has changed");
    }
}

/// The parts of a manifest, other than `inputs`, that must not change when the run is resumed.
Json compared_settings(const Json& manifest, const RunFormat& format) {
    Json compared = manifest.at("settings");
    for (const char* key : always_ignored_settings) compared.erase(key);
    for (const char* key : format.path_settings) compared.erase(key);
    for (const char* key : format.ignored_settings) compared.erase(key);
    compared["compression"] = manifest.value("compression", Json());
    if (format.add_compared != nullptr) format.add_compared(manifest, compared);
    return compared;
}

/// The input called `model` has an entry for each of hundreds of arrays, so outside the manifest one checksum replaces
/// them.
Json summarised_inputs(const Json& manifest) {
    Json inputs = manifest.value("inputs", Json::object());
    if (inputs.contains("model")) inputs["model"] = Checksum().add(to_text(inputs["model"])).text();
    return inputs;
}

}  // namespace

const std::string& build_name() {
    static const std::string name = [] {
        std::string id;
        dl_iterate_phdr(find_build_id, &id);
        return "Trine " TRINE_VERSION ", " TRINE_COMPILER + id;
    }();
    return name;
}

Json settings_of(const DeviceInfo& device) {
    Json settings = {{"backend", name_of(device.backend)}, {"device", device.name}};
    if (device.backend == Backend::cpu) settings["threads"] = device.threads;
    return settings;
}

Json values_of(std::string_view toml, const std::vector<std::string>& overrides,
               std::initializer_list<std::string_view> left_out) {
    std::ostringstream text;
    text << toml::json_formatter(parse_toml(toml, "the input", overrides));
    Json values = Json::parse(text.str());
    for (const std::string_view key : left_out) {
        const std::size_t dot = key.find('.');
        const std::string first(key.substr(0, dot));
        if (dot == std::string_view::npos) {
            values.erase(first);
        } else if (values.contains(first)) {
            values[first].erase(std::string(key.substr(dot + 1)));
        }
    }
    return values;
}

std::vector<std::string> differences(const Json& earlier, const Json& now, const RunFormat& format) {
    const Json stored = Json::parse(to_text(now));  // the earlier manifest has been through text too
    std::vector<std::string> phrases;
    Json earlier_inputs = earlier.at("inputs");
    if (format.migrate_inputs != nullptr) format.migrate_inputs(earlier_inputs);
    compare("", earlier_inputs, stored.at("inputs"), phrases);
    std::vector<std::string> of_settings;
    compare("", compared_settings(earlier, format), compared_settings(stored, format), of_settings);
    for (const std::string& phrase : of_settings) {  // skip a setting that was already reported as an input
        const auto says_it = [&](const std::string& said) { return said.ends_with('.' + phrase); };
        if (std::ranges::none_of(phrases, says_it)) phrases.push_back(phrase);
    }
    return phrases;
}

Json provenance_of(const Json& manifest) {
    return {{"format", manifest.at("format")},
            {"format_version", manifest.at("format_version")},
            {"build", manifest.value("build", "")},
            {"settings", manifest.at("settings")},
            {"inputs", summarised_inputs(manifest)}};
}

void write_provenance(const hdf5::Object& file, const Json& manifest) {
    const Json all = provenance_of(manifest);
    for (const auto& [name, value] : all.items()) {
        if (value.is_number()) {
            file.set_attribute(name.c_str(), value.get<std::int64_t>());
        } else {
            file.set_attribute(name.c_str(), value.is_string() ? value.get<std::string>() : to_text(value));
        }
    }
}

void write_prefixed_provenance(const hdf5::Object& file, const Json& manifest) {
    const Json all = provenance_of(manifest);
    for (const auto& [key, value] : all.items()) {
        const std::string name = "trine_" + key;
        if (value.is_number()) {
            file.set_number(name.c_str(), value.get<std::int64_t>());
        } else {
            file.set_ascii(name.c_str(), to_ascii(value));
        }
    }
}

// Not .json, which readers of openPMD would take for a snapshot.
fs::path provenance_file_of(fs::path table) { return table += ".meta"; }

void publish_table(const fs::path& table, const fs::path& provenance_file, const Json& manifest,
                   const std::function<void(const Descriptor&)>& write) {
    publish(table, [&](const fs::path& temporary) {
        const Descriptor file(temporary, O_WRONLY);
        write(file);
        file.sync();  // so that a full disk shows before the old table's provenance is replaced
        Json provenance = provenance_of(manifest);
        provenance["checksum"] = Checksum().add_file(temporary).text();
        publish_text(provenance_file, to_text(provenance));
    });
}

bool has_provenance(const hdf5::Object& file) {
    return file.has_attribute("trine_build") || (file.has_attribute("build") && file.has_attribute("format_version"));
}

std::optional<Json> read_own_json(const fs::path& file) {
    try {
        Json json = read_json(file);
        if (json.value("format", "").starts_with("trine-")) return json;
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): then it is not ours
    }
    return {};
}

void require_version(double version, int newest) {
    if (version <= newest) return;
    throw make_error("it has format version {}, and this Trine reads up to {}; use a newer Trine", version, newest);
}

hdf5::Object open_versioned(const fs::path& file, int newest_version) {
    hdf5::Object opened = hdf5::Object::open_file(file);
    for (const char* name : {"format_version", "trine_format_version"}) {
        if (opened.has_attribute(name)) require_version(opened.attribute(name, 1)[0], newest_version);
    }
    return opened;
}

}  // namespace trine::engine
