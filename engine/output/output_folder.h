// The folder that a run writes: locked against other processes, and either new, overwritten or resumed.
#pragma once

#include <atomic>
#include <functional>

#include "engine/output/compression.h"
#include "engine/output/kept_inputs.h"
#include "engine/output/run_target.h"
#include "engine/output/stored_run.h"

namespace trine::engine {

/// Throws InputError unless the folder is missing or empty, or holds a run that may be overwritten or resumed.
void check_run_target(const RunTarget& target);

class OutputFolder {
public:
    /// Creates and locks the folder, and writes the manifest and the inputs. Overwriting removes only files that Trine
    /// wrote. A resumed run stays untouched until `reopen`. If its inputs or settings differ, InputError names them.
    OutputFolder(RunTarget target, const RunFormat& format, const Json& manifest, KeptInputs kept);

    [[nodiscard]] const RunTarget& target() const { return target_; }
    [[nodiscard]] const std::filesystem::path& folder() const { return target_.folder; }
    [[nodiscard]] const Json& manifest() const { return manifest_; }
    /// For reading the files that this process or an earlier one has written.
    [[nodiscard]] StoredRun stored() const { return {folder(), format_, manifest_}; }

    [[nodiscard]] bool resumes() const { return earlier_.has_value(); }
    /// Whether the resumed run has already taken all the requested steps.
    [[nodiscard]] bool is_complete() const;
    /// Whether steps that are taken again give the same bits as in the resumed run, so that their files can stay.
    [[nodiscard]] bool is_reproducible() const;
    /// Throws InputError unless `manifest`, which was read from `source`, describes this run.
    void require_same(const Json& manifest, const std::filesystem::path& source) const;
    /// Throws InputError if the resumed run, which has reached that step, is longer than the requested one.
    void require_not_shortened(std::int64_t reached) const;

    /// Moves a file into `aside_folder()`. If `replacement` is given, it writes a new file under the old name.
    void set_aside(const std::filesystem::path& name, const WriteHdf5& replacement = {});
    /// Empty until a file has been set aside.
    [[nodiscard]] const std::filesystem::path& aside_folder() const { return aside_folder_; }
    /// Marks a resumed run as incomplete, and replaces its manifest and inputs.
    void reopen();
    /// False for a resumed run before `reopen`.
    [[nodiscard]] bool is_writable() const { return !resumes() || reopened_; }

    // Any thread may call the functions that save a file.

    /// An HDF5 file, with its provenance, the run's identity, and a checksum for each dataset. It is compressed if the
    /// run is. `prefixed` is for a file in another standard's format, and puts "trine_" before every attribute's name.
    void save(const std::filesystem::path& name, const WriteHdf5& write, bool prefixed = false);
    void save_text(const std::filesystem::path& name, std::string_view text);
    /// A CSV file, with its provenance in a second file.
    void save_table(const std::filesystem::path& name, std::string_view text);

    /// Writes the summary, which marks the run as complete.
    void finish(const Json& summary);

    /// The size of the files that were saved through this object.
    [[nodiscard]] std::uintmax_t bytes() const { return bytes_; }

private:
    void continue_from(const StoredRun& earlier);
    void replace(const std::optional<StoredRun>& earlier);
    void save_hdf5(const std::filesystem::path& name, hdf5::Storage storage, bool prefixed, const WriteHdf5& write);
    void save_manifest_and_inputs();

    RunTarget target_;
    const RunFormat& format_;
    Json manifest_;
    KeptInputs kept_;  // until they are saved
    std::optional<StoredRun> earlier_;
    FolderLock lock_;
    std::filesystem::path aside_folder_;
    bool reopened_ = false;
    std::atomic<std::uintmax_t> bytes_ = 0;
};

}  // namespace trine::engine
