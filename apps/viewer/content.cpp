#include "apps/viewer/content.h"

#include "foundation/error.h"

namespace trine::viewer {

namespace fs = std::filesystem;

namespace {

std::vector<const ViewerKind*> registered_viewers;

/// Null if it is unknown or unreadable.
const engine::FileType* type_of_folder(const fs::path& folder) {
    try {
        return engine::recognise(folder).type;
    } catch (const InputError&) {
        return nullptr;
    }
}

}  // namespace

bool Settings::is_like(const Json& given, const Json& own) {
    if (!own.is_array()) return given.type() == own.type() || (given.is_number() && own.is_number());
    const Json element = own.empty() ? Json("") : own.front();  // only lists of names may be empty
    return given.is_array() && std::ranges::all_of(given, [&](const Json& one) { return is_like(one, element); });
}

void Settings::numbers(const std::string& key, std::span<float> values) {
    std::vector<float> listed(values.begin(), values.end());
    (*this)(key, listed);
    const bool are_finite = std::ranges::all_of(listed, [](float value) { return std::isfinite(value); });
    if (listed.size() == values.size() && are_finite) std::ranges::copy(listed, values.begin());
}

void Settings::one_of(const std::string& key, std::string& value, std::span<const std::string> names) {
    std::string given = value;
    (*this)(key, given);
    if (std::ranges::count(names, given) > 0) value = given;
}

void Settings::one_of(const std::string& key, int& index, std::span<const std::string> names) {
    std::string name = names[index];
    one_of(key, name, names);
    index = int(std::ranges::find(names, name) - names.begin());
}

void register_viewer(const ViewerKind& kind) { registered_viewers.push_back(&kind); }

std::vector<ExampleGroup> all_examples() {
    std::vector<ExampleGroup> groups;
    for (const ViewerKind* kind : registered_viewers) {
        for (const ExampleGroup& group : kind->examples) {
            const auto same = std::ranges::find(groups, group.title, &ExampleGroup::title);
            if (same == groups.end()) {
                groups.push_back(group);
            } else {
                std::ranges::copy(group.examples, back_inserter(same->examples));
            }
        }
    }
    return groups;
}

std::vector<KeyGroup> all_kind_keys() {
    std::vector<KeyGroup> groups;
    for (const ViewerKind* kind : registered_viewers) std::ranges::copy(kind->keys, back_inserter(groups));
    return groups;
}

bool is_document(const fs::path& folder) { return type_of_folder(folder) != nullptr; }

const char* folder_action(const fs::path& folder) {
    const engine::FileType* type = type_of_folder(folder);
    return type != nullptr ? type->folder_action : nullptr;
}

std::unique_ptr<Content> open_content(OpenContext context) {
    const Request& request = context.request;
    const fs::path& file = request.files.front();
    if (engine::recognise(file).type == &engine::hdf5_type)
        throw input_error("{} is a part of a run, or an export; open the run's folder", file.string());

    engine::Arguments arguments = request.arguments;
    if (!request.assignments.empty()) arguments.values.try_emplace("--set");
    const engine::Recognised found = engine::select_kind(file, engine::Command::view, arguments);
    const auto viewer =
        std::ranges::find(registered_viewers, found.kind, [](const ViewerKind* one) { return &one->kind; });
    if (viewer == registered_viewers.end()) throw input_error("the viewer cannot show {}", file.string());

    const bool is_run = found.type == &engine::run_type;
    if (request.files.size() > (is_run ? (*viewer)->max_files_with_run : (*viewer)->max_files))
        throw input_error("a second file does not apply to {}", file.string());
    if (is_run) arguments.refuse("--set", file.string());
    context.type = found.type;
    return (*viewer)->open(context);
}

}  // namespace trine::viewer
