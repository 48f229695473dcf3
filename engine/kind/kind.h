// A kind of run: all that the commands of `trine` need to know about one family of input files and their runs.
//
// The kind in engine/NAME/ defines `const Kind& NAME_kind()`, and is listed in engine/CMakeLists.txt. It may add:
//
//   live/       what the viewer needs of it, without a window: snapshots, replays and plots
//   viewer/     its panels, with `const ViewerKind& NAME_viewer()`; see apps/viewer/content.h
//   kind.cmake  kernels, libraries, or further sources
//
// A kind that steps something implements a Simulation (engine/run/simulation.h), and so gets progress, checkpoints,
// --resume, MPI commands, and playing and recording in the viewer.
#pragma once

#include <toml++/toml.h>

#include "compute/jobs.h"
#include "compute/ranks.h"
#include "engine/kind/console.h"
#include "engine/kind/options.h"
#include "engine/output/run_target.h"

namespace trine::engine {

struct AlignRequest;
struct PictureSettings;
class StoredRun;

enum class Command { info, run, export_run, render, view, convert };

/// A type of input file, or of folder. Types are compared by address.
struct FileType {
    const char* format;       ///< for a list of the formats that Trine reads: "a .toml file"
    const char* description;  ///< for --help: "a scene (.toml)"
    const char* advice;       ///< follows the file's name if a command cannot take it: "is a scene; run or view it"
    std::vector<Command> commands;
    bool has_keys = false;  ///< whether `trine info --set` can override its values
    /// For a folder whose files can also be opened one by one: the label of the viewer's button that opens it whole.
    const char* folder_action = nullptr;
    const char* index_file = nullptr;  ///< if it may be a folder: the file in it that the viewer watches for changes
};

/// A path that is being recognised.
struct InputPath {
    /// Throws InputError if the path is unreadable, is a device or a pipe, or is a .toml file that cannot be parsed.
    explicit InputPath(std::filesystem::path given);

    /// Whether it is a .toml file with any of these top-level keys.
    [[nodiscard]] bool has_any_key(std::initializer_list<const char*> keys) const;

    std::filesystem::path path;
    bool is_folder = false;
    std::optional<toml::table> toml;
};

/// How a kind uses the options of one command. Options that only other kinds declare are refused.
struct CommandOptions {
    std::string subject;  ///< completes "--worlds does not apply to ..."; empty stands for the file's name
    std::vector<Option> own;
    std::vector<std::string> refused;  ///< shared options that do not apply
    /// Whether the kind gets the files that no kind recognises, so that its reader can say what is wrong with them.
    bool takes_unknown_files = false;
    std::string note;  ///< a line for the end of --help
};

/// The subcommand that starts a kind's runs. Kinds may share one.
struct RunSubcommand {
    std::string name = "run";
    const char* help = "Simulate a file, and record it in a folder";
    /// Replaces the help of shared options, such as "--steps". An empty text hides the option.
    std::map<std::string, std::string> option_help;
};

struct RunRequest {
    std::filesystem::path file;
    RunTarget target;
    std::optional<int> steps;
    std::optional<double> time;  ///< in place of `steps`
    std::optional<int> every;    ///< steps between records
    std::optional<std::uint64_t> seed;
    std::vector<std::string> assignments;  ///< of --set: "key=value"
    Arguments arguments;
    DeviceChoice device;
    /// Completes that choice for a job. Under MPI it also divides the machine's devices among the ranks.
    std::function<DeviceChoice(Job, const DeviceChoice&)> assign_device = choice_for;
    std::string subcommand = RunSubcommand().name;

    // `run_file` fills these two in.
    /// If `file` is a run: that run, whose copies of its inputs stand in for the file.
    std::shared_ptr<const StoredRun> original;
    /// The run that is being resumed, or else `original`. Its length and settings hold unless they are given.
    std::shared_ptr<const StoredRun> earlier;

    [[nodiscard]] std::shared_ptr<Device> device_for(Job job) const { return open_device(assign_device(job, device)); }
    /// `file`, or the original run's copy of its deck.
    [[nodiscard]] std::filesystem::path deck() const;
    /// The earlier run's overrides, then `assignments`, and then the length, interval and seed as assignments to a
    /// deck's keys. The deck and the overrides that a run stores then suffice to repeat it.
    [[nodiscard]] std::vector<std::string> deck_overrides(std::string_view seed_key) const;
};

/// Its functions throw InputError for bad input. A command reaches the kind only for a run in its format, or for a
/// file whose type lists that command.
class Kind {
public:
    virtual ~Kind() = default;

    /// Every type that `recognise` and `guess` may return.
    [[nodiscard]] virtual std::vector<const FileType*> file_types() const = 0;
    /// Null if the kind writes no runs.
    [[nodiscard]] virtual const RunFormat* run_format() const { return nullptr; }
    /// Null unless the input is clearly of this kind, by its ending, first bytes or keys. Its reader checks the rest.
    [[nodiscard]] virtual const FileType* recognise(const InputPath& input) const = 0;
    /// Asked only about an input that no kind recognises.
    [[nodiscard]] virtual const FileType* guess(const InputPath& /*input*/) const { return nullptr; }

    [[nodiscard]] virtual CommandOptions options(Command /*command*/) const { return {}; }
    [[nodiscard]] virtual RunSubcommand run_subcommand() const { return {}; }

    /// `trine info`. The result's first key is "kind".
    [[nodiscard]] virtual Json describe_file(const std::filesystem::path& file, const FileType& type,
                                             const std::vector<std::string>& assignments) const = 0;
    [[nodiscard]] virtual Json describe_run(const std::filesystem::path& folder) const;

    /// `trine run`, on every rank: sets up a Simulation, and passes it to `run_simulation`, which also resumes.
    virtual void run(const RunRequest& request, Ranks& ranks, Console& console) const;
    /// `trine run --resume`, on a run that has its summary and whose files match their checksums. Throws if a file is
    /// missing or the run had failed, and repeats its warnings. Returns false if it lacks files that users may delete.
    virtual bool check_finished(const std::filesystem::path& /*folder*/, Console& /*console*/) const { return true; }
    /// `trine export`. The file may be replaced.
    virtual void export_run(const std::filesystem::path& folder, const std::filesystem::path& file,
                            Console& console) const;
    /// `trine render`.
    virtual void render(const PictureSettings& settings, const Arguments& arguments, Console& console) const;
    /// `trine align`, for a file that `convert` takes.
    virtual void align(const AlignRequest& request, Console& console) const;
};

}  // namespace trine::engine
