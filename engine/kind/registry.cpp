#include "engine/kind/registry.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "foundation/assert.h"
#include "foundation/text/endings.h"

namespace trine::engine {
namespace {

namespace fs = std::filesystem;

std::vector<const Kind*> registered_kinds;

bool takes(const FileType& type, Command command) { return std::ranges::count(type.commands, command) > 0; }

bool runs_under(const Kind& kind, Command command, std::string_view subcommand) {
    return command != Command::run || kind.run_subcommand().name == subcommand;
}

/// "a, b or c", without repeats.
std::string alternatives(const std::vector<std::string>& phrases) {
    std::vector<std::string> distinct;
    for (const std::string& phrase : phrases) {
        if (std::ranges::count(distinct, phrase) == 0) distinct.push_back(phrase);
    }
    if (distinct.size() < 2) return distinct.empty() ? "" : distinct.front();
    return fmt::format("{} or {}", fmt::join(distinct.begin(), distinct.end() - 1, ", "), distinct.back());
}

InputError unknown_file(const fs::path& file, Command command) {
    std::vector<std::string> formats, manifests;
    for (const Kind* kind : kinds()) {
        for (const FileType* type : kind->file_types()) formats.emplace_back(type->format);
        if (const RunFormat* format = kind->run_format()) manifests.push_back(fmt::format("a {}", format->manifest));
    }
    if (command == Command::export_run)
        return input_error("{} is not a run, which is a folder with {}", file.string(), alternatives(manifests));
    formats.emplace_back(run_type.format);
    return input_error("{} is not {}", file.string(), alternatives(formats));
}

void refuse_other_options(const Kind& chosen, Command command, const Arguments& arguments, const fs::path& file) {
    const CommandOptions options = chosen.options(command);
    const std::string subject = options.subject.empty() ? file.string() : options.subject;
    for (const std::string& name : options.refused) arguments.refuse(name, subject);
    for (const Kind* other : kinds()) {
        if (!runs_under(*other, command, chosen.run_subcommand().name)) continue;
        for (const Option& option : other->options(command).own) {
            const auto is_same = [&](const Option& own) { return std::string_view(own.name) == option.name; };
            if (std::ranges::none_of(options.own, is_same)) arguments.refuse(option.name, subject);
        }
    }
}

}  // namespace

const FileType run_type{.format = "a run's folder",
                        .description = "a run's folder",
                        .advice = "is a run; render, view or export it, or run it again",
                        .commands = {Command::info, Command::run, Command::export_run, Command::render, Command::view}};

const FileType hdf5_type{
    .format = "HDF5",
    .description = "an HDF5 file",
    .advice = "is HDF5, as are exports and the parts of a run; name the run's folder, or open it with h5py"};

void register_kind(const Kind& kind) {
    TRINE_ASSERT(std::ranges::none_of(registered_kinds, [&](const Kind* other) {
        const RunFormat *a = kind.run_format(), *b = other->run_format();
        return other == &kind || (a != nullptr && b != nullptr && std::string_view(a->manifest) == b->manifest);
    }));
    registered_kinds.push_back(&kind);
}

std::span<const Kind* const> kinds() { return registered_kinds; }

const Kind* kind_of_run(const fs::path& folder) {
    for (const Kind* kind : kinds()) {
        if (kind->run_format() != nullptr && is_run(folder, *kind->run_format())) return kind;
    }
    return nullptr;
}

Recognised recognise(const fs::path& path) {
    const InputPath input(path);
    if (const Kind* kind = input.is_folder ? kind_of_run(path) : nullptr) return {kind, &run_type};
    if (!input.is_folder && has_any_ending(path, std::array{".h5", ".hdf5"})) return {nullptr, &hdf5_type};
    for (const auto ask : {&Kind::recognise, &Kind::guess}) {
        for (const Kind* kind : kinds()) {
            if (const FileType* type = (kind->*ask)(input)) return {kind, type};
        }
    }
    return {};
}

std::string describe_inputs(Command command, std::string_view subcommand) {
    std::vector<std::string> descriptions;
    for (const Kind* kind : kinds()) {
        for (const FileType* type : kind->file_types()) {
            if (takes(*type, command) && runs_under(*kind, command, subcommand))
                descriptions.emplace_back(type->description);
        }
    }
    if (takes(run_type, command)) descriptions.emplace_back(run_type.description);
    return alternatives(descriptions);
}

Recognised select_kind(const fs::path& file, Command command, const Arguments& arguments,
                       std::string_view run_subcommand) {
    Recognised found = recognise(file);
    if (found.type == nullptr) {
        const auto fallback = std::ranges::find_if(kinds(), [&](const Kind* kind) {
            return kind->options(command).takes_unknown_files && runs_under(*kind, command, run_subcommand);
        });
        if (fallback == kinds().end()) throw unknown_file(file, command);
        found.kind = *fallback;
    } else if (!takes(*found.type, command) || !runs_under(*found.kind, command, run_subcommand)) {
        throw input_error("{} {}", file.string(), found.type->advice);
    }
    refuse_other_options(*found.kind, command, arguments, file);
    return found;
}

}  // namespace trine::engine
