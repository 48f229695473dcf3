#include "engine/output/output_folder.h"

#include <fmt/ranges.h>

#include <random>

#include "engine/kind/registry.h"
#include "engine/output/provenance.h"
#include "engine/output/run_removal.h"
#include "foundation/assert.h"

namespace trine::engine {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t differences_shown = 5;

const RunFormat* format_of(const fs::path& folder) {
    const Kind* kind = kind_of_run(folder);
    return kind != nullptr ? kind->run_format() : nullptr;
}

fs::path created(const fs::path& folder) {
    make_folder(folder);
    return folder;
}

Json with_common_keys(const RunFormat& format, const RunTarget& target, const Json& rest) {
    std::random_device entropy;
    Json manifest = {{"format", format.name},
                     {"format_version", format.version},
                     {"run_id", fmt::format("{:08x}{:08x}", entropy(), entropy())},
                     {"trine_version", TRINE_VERSION},
                     {"build", build_name()},
                     {"compression", target.compression.to_json()},
                     {"checkpoint_every", target.checkpoint_every},
                     {"named_backend", target.named_backend ? Json(name_of(*target.named_backend)) : Json()}};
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
    std::ignore = StoredRun(folder, *earlier);
}

OutputFolder::OutputFolder(RunTarget target, const RunFormat& format, const Json& manifest, KeptInputs kept)
    : target_(std::move(target)),
      format_(format),
      manifest_(with_common_keys(format, target_, manifest)),
      kept_(std::move(kept)),
      lock_(created(target_.folder)) {
    check_run_target(target_);
    std::optional<StoredRun> earlier;
    if (const RunFormat* found = format_of(folder())) earlier.emplace(folder(), *found);
    const bool resumes = earlier && target_.existing == ExistingRun::resume;
    if (resumes) continue_from(*earlier);
    add_kept_inputs(manifest_, kept_, format_, folder());
    if (earlier) require_own_files(*earlier, stored());
    if (!resumes) replace(earlier);
}

void OutputFolder::continue_from(const StoredRun& earlier) {
    require_same(earlier.manifest(), folder());
    manifest_["run_id"] = earlier.id();
    manifest_["first_format_version"] = earlier.first_version();
    earlier_ = earlier;
}

void OutputFolder::replace(const std::optional<StoredRun>& earlier) {
    remove_unpublished(folder());
    if (earlier) {
        remove_output(folder(), earlier->format());
        for (const char* copy : earlier->format().input_copies) {
            if (earlier->has_copy(copy) && !manifest_["copies"].contains(copy)) fs::remove(folder() / copy);
        }
    }
    save_manifest_and_inputs();
    if (earlier && &earlier->format() != &format_) fs::remove(folder() / earlier->format().manifest);
}

void OutputFolder::save_manifest_and_inputs() {
    created((folder() / format_.manifest).parent_path());
    publish_text(folder() / format_.manifest, to_text(manifest_));
    const KeptInputs kept = std::exchange(kept_, {});
    if (!manifest_["copies"].empty()) created(folder() / metadata_folder);
    for (const auto& [name, text] : kept.texts) save_text(name, text);
    for (const auto& [name, write] : kept.arrays)
        save_hdf5(name, {.compressed = true, .checksums = true}, false, write);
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
           earlier_->settings()["steps"] == manifest_["settings"]["steps"];
}

bool OutputFolder::is_reproducible() const {
    TRINE_ASSERT(resumes());
    const char* const setting = format_.wall_clock_setting;
    const bool depends_on_clock = setting != nullptr && !manifest_["settings"].value(setting, Json()).is_null();
    return rounding_of(earlier_->manifest(), format_) == rounding_of(manifest_, format_) && !depends_on_clock;
}

void OutputFolder::set_aside(const fs::path& name, const WriteHdf5& replacement) {
    for (int number = 1; aside_folder_.empty(); ++number) {
        const fs::path candidate = folder() / set_aside_folder / std::to_string(number);
        if (!fs::exists(candidate)) aside_folder_ = created(candidate);
    }
    fs::remove(folder() / format_.summary);
    const fs::path from = folder() / name, to = aside_folder_ / name.filename();
    if (!replacement) return fs::rename(from, to);
    publish(to,
            [&](const fs::path& temporary) { fs::copy_file(from, temporary, fs::copy_options::overwrite_existing); });
    save(name, replacement);
}

void OutputFolder::reopen() {
    if (!resumes()) return;
    Json earlier_roundings = earlier_->manifest().value("resumed_from", Json::array());
    if (rounding_of(earlier_->manifest(), format_) != rounding_of(manifest_, format_))
        earlier_roundings.push_back(rounding_of(earlier_->manifest(), format_));
    if (!earlier_roundings.empty()) manifest_["resumed_from"] = earlier_roundings;
    remove_unpublished(folder());
    fs::remove(folder() / format_.summary);
    save_manifest_and_inputs();
    reopened_ = true;
}

void OutputFolder::save(const fs::path& name, const WriteHdf5& write, bool prefixed) {
    save_hdf5(name, {.compressed = target_.compression.on, .checksums = true}, prefixed, write);
}

void OutputFolder::save_hdf5(const fs::path& name, hdf5::Storage storage, bool prefixed, const WriteHdf5& write) {
    publish(folder() / name, [&](const fs::path& temporary) {
        hdf5::Object file = hdf5::Object::create_file(temporary, storage);
        (prefixed ? write_prefixed_provenance : write_provenance)(file, manifest());
        write_identity(file, manifest()["run_id"], name);
        write(file);
        file.close();
        bytes_ += fs::file_size(temporary);
    });
}

void OutputFolder::save_text(const fs::path& name, std::string_view text) {
    publish_text(folder() / name, text);
    bytes_ += text.size();
}

void OutputFolder::save_table(const fs::path& name, std::string_view text) {
    publish_table(folder() / name, provenance_file_of(folder() / name), manifest_,
                  [&](const Descriptor& file) { file.append(text); });
    bytes_ += text.size() + fs::file_size(provenance_file_of(folder() / name));
}

void OutputFolder::finish(const Json& summary) {
    Json with_provenance = summary;
    with_provenance.update(provenance_of(manifest_));
    with_provenance["run_id"] = manifest_["run_id"];
    save_text(format_.summary, to_text(with_provenance));
}

}  // namespace trine::engine
