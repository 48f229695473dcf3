#include "engine/output/output_folder.h"

#include <fmt/ranges.h>

#include "engine/output/provenance.h"
#include "engine/tokamak/tokamak_files.h"

namespace trine::engine {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t differences_shown = 5;

fs::path inner_folder(const fs::path& run) { return (run / plasma_files.manifest).parent_path(); }

const RunFiles* kind_of(const fs::path& folder) {
    for (const RunFiles* kind : {&robot_files, &plasma_files, &tokamak_files}) {
        if (fs::exists(folder / kind->manifest)) return kind;
    }
    return nullptr;
}

/// Whether it is no more than a run that died before its manifest could have left.
bool is_leftover(const fs::path& path) {
    if (!fs::is_directory(path)) return is_unpublished(path) || path.filename() == FolderLock::file_name;
    return path == inner_folder(path.parent_path()) && std::all_of(fs::directory_iterator(path), {}, is_unpublished);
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

void remove_backwards(const fs::path& folder, const NumberedFiles& files) {
    const std::vector<std::uint64_t> numbers = files.numbers_in(folder);
    std::for_each(numbers.rbegin(), numbers.rend(), [&](auto number) { fs::remove(folder / files.name(number)); });
}

void remove_unpublished(const fs::path& run) {
    for (const fs::path& folder : {run, inner_folder(run), run / checkpoint_folder})
        remove_matching(folder, is_unpublished);
}

/// All but the manifest, and from the end backwards, so that a crash on the way leaves a shorter run.
void remove_data(const fs::path& folder, const RunFiles& kind) {
    fs::remove(folder / kind.summary);
    remove_matching(folder / checkpoint_folder, is_checkpoint);
    remove_if_empty(folder / checkpoint_folder);
    if (&kind == &robot_files) return remove_backwards(folder, frames_files);
    if (&kind == &tokamak_files) return remove_matching(folder, is_tokamak_data);
    remove_backwards(folder, history_files);
    remove_backwards(folder, snapshot_files);
}

void remove_manifest(const fs::path& folder, const RunFiles& kind) {
    if (&kind != &robot_files) fs::remove(folder / deck_file);
    if (&kind == &tokamak_files) fs::remove(folder / equilibrium_copy);
    fs::remove(folder / kind.manifest);
    if (&kind != &robot_files) remove_if_empty(inner_folder(folder));
}

fs::path made(const fs::path& folder) {
    make_folder(folder);
    return folder;
}

Json with_heading(const RunFiles& kind, const RunTarget& target, const Json& rest) {
    Json manifest = {{"format", kind.format},
                     {"format_version", kind.version},
                     {"trine_version", TRINE_VERSION},
                     {"build", build_name()},
                     {"compression", target.compression.to_json()}};
    manifest.update(rest);
    return manifest;
}

/// All that decides how a step is rounded. The number of threads does not, and a plasma's fixed point does.
Json maker_of(const Json& manifest) {
    const Json& settings = manifest.at("settings");
    Json maker = {
        {"backend", settings.at("backend")}, {"device", settings.at("device")}, {"build", manifest.at("build")}};
    if (manifest.contains("peak_densities")) maker["peak_densities"] = manifest["peak_densities"];
    return maker;
}

}  // namespace

void check_run_target(const RunTarget& target) {
    const fs::path& folder = target.folder;
    if (!fs::exists(folder)) return;
    if (!fs::is_directory(folder))
        throw input_error("{} is a file; a run needs a new or empty folder", folder.string());
    if (std::all_of(fs::directory_iterator(folder), {}, is_leftover)) return;
    const RunFiles* earlier = kind_of(folder);
    if (!earlier) throw input_error("{} has other files in it; a run needs a new or empty folder", folder.string());
    if (target.opening == Opening::refuse) {
        throw input_error("{} holds an earlier run; choose another folder, or pass --resume or --overwrite",
                          folder.string());
    }
    read_manifest(folder, *earlier);
}

std::optional<std::int64_t> interval_to_resume(const RunTarget& target, const RunFiles& kind) {
    if (target.opening != Opening::resume || kind_of(target.folder) != &kind) return {};
    const Json manifest = read_manifest(target.folder, kind);
    return reading(target.folder / kind.manifest, [&] {
        const auto every = whole<std::int64_t>(manifest.at("settings").at("every"));
        if (every < 1) throw make_error("its records are {} steps apart", every);
        return every;
    });
}

RunClaim::RunClaim(RunTarget target, const RunFiles& kind, const Json& manifest)
    : target_(std::move(target)),
      kind_(kind),
      manifest_(with_heading(kind, target_, manifest)),
      lock_(made(target_.folder)) {
    check_run_target(target_);
    const RunFiles* earlier = kind_of(folder());
    if (earlier && target_.opening == Opening::resume) {
        earlier_ = read_manifest(folder(), *earlier);
        require_same(earlier_, folder());
        return;
    }
    made((folder() / kind.manifest).parent_path());
    remove_unpublished(folder());
    if (earlier) remove_data(folder(), *earlier);
    publish_text(folder() / kind.manifest, to_text(manifest_));
    if (earlier && earlier != &kind) remove_manifest(folder(), *earlier);
}

void RunClaim::require_same(const Json& manifest, const fs::path& source) const {
    const std::vector<std::string> phrases = reading(source, [&]() -> std::vector<std::string> {
        if (manifest.at("format") != kind_.format)
            return {fmt::format("it is a {}, not a {}", manifest["format"].get<std::string>(), kind_.format)};
        if (!manifest.contains("inputs") || manifest.at("settings").at("steps").is_null())
            return {"trine run did not make it"};
        maker_of(manifest);
        return differences(manifest, manifest_);
    });
    if (phrases.empty()) return;
    const std::size_t shown = std::min(phrases.size(), differences_shown);
    throw input_error("cannot resume {}: {}{}", source.string(), fmt::join(std::span(phrases).first(shown), "; "),
                      shown < phrases.size() ? fmt::format("; and {} more", phrases.size() - shown) : "");
}

void RunClaim::require_uncut(std::int64_t reached) const {
    const std::int64_t last = manifest_["settings"]["steps"];
    if (reached <= last) return;
    throw input_error("cannot resume {}: it has reached step {}, and cannot be cut to {}", folder().string(), reached,
                      last);
}

bool RunClaim::is_complete() const {
    return resumes() && fs::exists(folder() / kind_.summary) &&
           earlier_["settings"]["steps"] == manifest_["settings"]["steps"];
}

bool RunClaim::repeats() const {
    const bool races_the_clock = !manifest_["settings"].value("deadline", Json()).is_null();
    return maker_of(earlier_) == maker_of(manifest_) && !races_the_clock;
}

void RunClaim::set_aside(const fs::path& name, const std::function<void(const hdf5::Object&)>& replace) {
    for (int number = 1; aside_.empty(); ++number) {
        const fs::path candidate = folder() / "set_aside" / std::to_string(number);
        if (!fs::exists(candidate)) aside_ = made(candidate);
    }
    fs::remove(folder() / kind_.summary);
    const fs::path from = folder() / name, to = aside_ / name.filename();
    if (!replace) return fs::rename(from, to);
    publish(to, [&](const fs::path& hidden) { fs::copy_file(from, hidden); });
    save(name, replace);
}

void RunClaim::reopen() {
    if (!resumes()) return;
    Json makers = earlier_.value("resumed_from", Json::array());
    if (maker_of(earlier_) != maker_of(manifest_)) makers.push_back(maker_of(earlier_));
    if (!makers.empty()) manifest_["resumed_from"] = makers;
    remove_unpublished(folder());
    fs::remove(folder() / kind_.summary);
    publish_text(folder() / kind_.manifest, to_text(manifest_));
    reopened_ = true;
}

void RunClaim::save(const fs::path& name, const std::function<void(const hdf5::Object&)>& write) {
    save_foreign(name, [&](const fs::path& hidden) {
        hdf5::Object file = hdf5::Object::create_file(hidden, storage_of(manifest_));
        stamp(file, manifest_);
        write(file);
        file.close();
    });
}

void RunClaim::save_text(const fs::path& name, std::string_view text) {
    publish_text(folder() / name, text);
    bytes_ += text.size();
}

void RunClaim::save_table(const fs::path& name, std::string_view text) {
    publish_table(folder() / name, manifest_, text);
    bytes_ += text.size() + fs::file_size(stamp_file_of(folder() / name));
}

void RunClaim::save_foreign(const fs::path& name, const std::function<void(const fs::path&)>& write) {
    publish(folder() / name, [&](const fs::path& hidden) {
        write(hidden);
        bytes_ += fs::file_size(hidden);
    });
}

void RunClaim::finish(const Json& summary) {
    Json stamped = summary;
    stamped.update(stamp_of(manifest_));
    save_text(kind_.summary, to_text(stamped));
}

}  // namespace trine::engine
