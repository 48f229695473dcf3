#include "engine/output/output_folder.h"

#include <fmt/ranges.h>

#include "engine/kind/registry.h"
#include "engine/output/provenance.h"
#include "foundation/assert.h"

namespace trine::engine {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t differences_shown = 5;

const RunFormat* format_of(const fs::path& folder) {
    const Kind* kind = kind_of_run(folder);
    return kind != nullptr ? kind->run_format() : nullptr;
}

/// Whether the entry could have been left by a run that died before it wrote its manifest.
bool is_leftover(const fs::path& path) {
    if (!fs::is_directory(path)) return is_unpublished(path) || path.filename() == FolderLock::file_name;
    return path.filename() == metadata_folder && std::all_of(fs::directory_iterator(path), {}, is_unpublished);
}

bool is_checkpoint(const fs::path& file) {
    const std::string name = file.filename(), prefix = name.substr(0, name.find('_') + 1);
    return !prefix.empty() && NumberedFiles{prefix.c_str(), checkpoint_digits}.number_of(file);
}

void remove_matching(const fs::path& folder, bool (*matches)(const fs::path&)) {
    if (!fs::is_directory(folder)) return;
    std::vector<fs::path> files;
    std::copy_if(fs::directory_iterator(folder), {}, std::back_inserter(files), matches);
    for (const fs::path& file : files) fs::remove(file);
}

void remove_if_empty(const fs::path& folder) {
    if (fs::is_directory(folder) && fs::is_empty(folder)) fs::remove(folder);
}

void remove_unpublished(const fs::path& run) {
    for (const fs::path& folder : {run, run / metadata_folder, run / checkpoint_folder})
        remove_matching(folder, is_unpublished);
}

/// Removes all but the manifest, newest first, so that a crash on the way leaves a shorter run.
void remove_data(const fs::path& folder, const RunFormat& format) {
    fs::remove(folder / format.summary);
    remove_matching(folder / checkpoint_folder, is_checkpoint);
    remove_if_empty(folder / checkpoint_folder);
    const std::vector<fs::path> names = format.data_files(folder);
    std::for_each(names.rbegin(), names.rend(), [&](const fs::path& name) { fs::remove(folder / name); });
}

void remove_manifest(const fs::path& folder, const RunFormat& format) {
    for (const char* copy : format.input_copies) fs::remove(folder / copy);
    fs::remove(folder / format.manifest);
    if (fs::path(format.manifest).has_parent_path()) remove_if_empty((folder / format.manifest).parent_path());
}

fs::path created(const fs::path& folder) {
    make_folder(folder);
    return folder;
}

Json with_common_keys(const RunFormat& format, const RunTarget& target, const Json& rest) {
    Json manifest = {{"format", format.name},
                     {"format_version", format.version},
                     {"trine_version", TRINE_VERSION},
                     {"build", build_name()},
                     {"compression", target.compression.to_json()}};
    manifest.update(rest);
    return manifest;
}

/// Everything that decides how a step is rounded. The numbers of threads and of ranks do not.
Json rounding_of(const Json& manifest, const RunFormat& format) {
    const Json& settings = manifest.at("settings");
    Json rounding = {
        {"backend", settings.at("backend")}, {"device", settings.at("device")}, {"build", manifest.at("build")}};
    for (const char* key : format.rounding_keys) {
        if (manifest.contains(key)) rounding[key] = manifest[key];
    }
    return rounding;
}

}  // namespace

void check_run_target(const RunTarget& target) {
    const fs::path& folder = target.folder;
    if (!fs::exists(folder)) return;
    if (!fs::is_directory(folder))
        throw input_error("{} is a file; a run needs a new or empty folder", folder.string());
    if (std::all_of(fs::directory_iterator(folder), {}, is_leftover)) return;
    const RunFormat* earlier = format_of(folder);
    if (!earlier) throw input_error("{} has other files in it; a run needs a new or empty folder", folder.string());
    if (target.existing == ExistingRun::refuse) {
        throw input_error("{} holds an earlier run; choose another folder, or pass --resume or --overwrite",
                          folder.string());
    }
    read_manifest(folder, *earlier);
}

std::optional<std::int64_t> interval_to_resume(const RunTarget& target, const RunFormat& format) {
    if (target.existing != ExistingRun::resume || format_of(target.folder) != &format) return {};
    const Json manifest = read_manifest(target.folder, format);
    return reading(target.folder / format.manifest, [&] {
        const auto every = read_count<std::int64_t>(manifest.at("settings").at("every"));
        if (every < 1) throw make_error("its records are {} steps apart", every);
        return every;
    });
}

OutputFolder::OutputFolder(RunTarget target, const RunFormat& format, const Json& manifest)
    : target_(std::move(target)),
      format_(format),
      manifest_(with_common_keys(format, target_, manifest)),
      lock_(created(target_.folder)) {
    check_run_target(target_);
    const RunFormat* earlier = format_of(folder());
    if (earlier && target_.existing == ExistingRun::resume) {
        earlier_manifest_ = read_manifest(folder(), *earlier);
        require_same(earlier_manifest_, folder());
        return;
    }
    created((folder() / format.manifest).parent_path());
    remove_unpublished(folder());
    if (earlier) remove_data(folder(), *earlier);
    publish_text(folder() / format.manifest, to_text(manifest_));
    if (earlier && earlier != &format) remove_manifest(folder(), *earlier);
}

void OutputFolder::require_same(const Json& manifest, const fs::path& source) const {
    const std::vector<std::string> phrases = reading(source, [&]() -> std::vector<std::string> {
        if (manifest.at("format") != format_.name)
            return {fmt::format("it is a {}, not a {}", manifest["format"].get<std::string>(), format_.name)};
        if (!manifest.contains("inputs") || manifest.at("settings").at("steps").is_null())
            return {"trine run did not make it"};
        rounding_of(manifest, format_);  // throws if a key is missing
        return differences(manifest, manifest_, format_);
    });
    if (phrases.empty()) return;
    const std::size_t shown = std::min(phrases.size(), differences_shown);
    throw input_error("cannot resume {}: {}{}", source.string(), fmt::join(std::span(phrases).first(shown), "; "),
                      shown < phrases.size() ? fmt::format("; and {} more", phrases.size() - shown) : "");
}

void OutputFolder::require_not_shortened(std::int64_t reached) const {
    const std::int64_t last = manifest_["settings"]["steps"];
    if (reached <= last) return;
    throw input_error("cannot resume {}: it has reached step {}, and cannot be cut to {}", folder().string(), reached,
                      last);
}

bool OutputFolder::is_complete() const {
    return resumes() && fs::exists(folder() / format_.summary) &&
           earlier_manifest_["settings"]["steps"] == manifest_["settings"]["steps"];
}

bool OutputFolder::is_reproducible() const {
    TRINE_ASSERT(resumes());
    const char* const setting = format_.wall_clock_setting;
    const bool depends_on_clock = setting != nullptr && !manifest_["settings"].value(setting, Json()).is_null();
    return rounding_of(earlier_manifest_, format_) == rounding_of(manifest_, format_) && !depends_on_clock;
}

void OutputFolder::set_aside(const fs::path& name, const std::function<void(const hdf5::Object&)>& replacement) {
    for (int number = 1; aside_folder_.empty(); ++number) {
        const fs::path candidate = folder() / "set_aside" / std::to_string(number);
        if (!fs::exists(candidate)) aside_folder_ = created(candidate);
    }
    fs::remove(folder() / format_.summary);
    const fs::path from = folder() / name, to = aside_folder_ / name.filename();
    if (!replacement) return fs::rename(from, to);
    publish(to, [&](const fs::path& temporary) { fs::copy_file(from, temporary); });
    save(name, replacement);
}

void OutputFolder::reopen() {
    if (!resumes()) return;
    Json earlier_roundings = earlier_manifest_.value("resumed_from", Json::array());
    if (rounding_of(earlier_manifest_, format_) != rounding_of(manifest_, format_))
        earlier_roundings.push_back(rounding_of(earlier_manifest_, format_));
    if (!earlier_roundings.empty()) manifest_["resumed_from"] = earlier_roundings;
    remove_unpublished(folder());
    fs::remove(folder() / format_.summary);
    publish_text(folder() / format_.manifest, to_text(manifest_));
    reopened_ = true;
}

void OutputFolder::save(const fs::path& name, const std::function<void(const hdf5::Object&)>& write) {
    save_file(name, [&](const fs::path& temporary) {
        hdf5::Object file = hdf5::Object::create_file(temporary, storage_of(manifest_));
        write_provenance(file, manifest_);
        write(file);
        file.close();
    });
}

void OutputFolder::save_text(const fs::path& name, std::string_view text) {
    publish_text(folder() / name, text);
    bytes_ += text.size();
}

void OutputFolder::save_table(const fs::path& name, std::string_view text) {
    publish_table(folder() / name, manifest_, text);
    bytes_ += text.size() + fs::file_size(provenance_file_of(folder() / name));
}

void OutputFolder::save_file(const fs::path& name, const std::function<void(const fs::path&)>& write) {
    publish(folder() / name, [&](const fs::path& temporary) {
        write(temporary);
        bytes_ += fs::file_size(temporary);
    });
}

void OutputFolder::finish(const Json& summary) {
    Json with_provenance = summary;
    with_provenance.update(provenance_of(manifest_));
    save_text(format_.summary, to_text(with_provenance));
}

}  // namespace trine::engine
