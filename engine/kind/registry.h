// The registered kinds of run, and which of them a file or a folder belongs to.
#pragma once

#include "engine/kind/kind.h"

namespace trine::engine {

/// Call it before any other thread starts. Kinds are asked to recognise a file in the order of their registration.
void register_kind(const Kind& kind);
std::span<const Kind* const> kinds();

/// The type of every kind's run folder.
extern const FileType run_type;
/// An export, a part of a run, or a file of inputs. No command takes one as its subject.
extern const FileType hdf5_type;

/// Both are null for a file that no kind recognises.
struct Recognised {
    const Kind* kind = nullptr;
    const FileType* type = nullptr;
};

/// Throws as InputPath does.
Recognised recognise(const std::filesystem::path& path);

/// The kind of the run in the folder, or null.
const Kind* kind_of_run(const std::filesystem::path& folder);

/// The descriptions of the file types that a command takes, as a phrase for --help.
std::string describe_inputs(Command command, std::string_view subcommand);

/// Recognises the subject of a command. The result's kind is never null, but its type may be. Throws InputError if
/// the command cannot take the file, or if one of the arguments does not apply to it.
Recognised select_kind(const std::filesystem::path& file, Command command, const Arguments& arguments = {},
                       std::string_view run_subcommand = "run");

}  // namespace trine::engine
