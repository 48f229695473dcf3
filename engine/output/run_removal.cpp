#include "engine/output/run_removal.h"

#include <algorithm>

#include "engine/output/export.h"
#include "engine/output/provenance.h"
#include "foundation/text/text_file.h"

namespace trine::engine {
namespace {

namespace fs = std::filesystem;

/// An HDF5 file that is too damaged to open counts as the run's, as does a file with nothing to lose.
bool could_be_own(const fs::path& file) {
    if (!fs::is_regular_file(file)) return false;
    if (fs::is_empty(file)) return true;
    if (file.extension() == ".json" || file.extension() == ".meta") return read_own_json(file).has_value();
    if (file.extension() == ".csv") return read_own_json(provenance_file_of(file)).has_value();
    if (file.extension() != ".h5") return read_text_opening(file).find("trine-") != std::string::npos;
    const auto is_other = [](const hdf5::Object& opened) { return !has_provenance(opened) || is_export(opened); };
    return hdf5::has_signature(file) && !hdf5::is_file_that(file, is_other);
}

bool may_be_copy(const fs::path& name, const RunFormat& format) {
    return std::ranges::any_of(format.input_copies, [&](const char* copy) { return name == copy; });
}

}  // namespace

bool is_leftover(const fs::path& path) {
    if (!fs::is_directory(path)) return is_unpublished(path) || path.filename() == FolderLock::file_name;
    return path.filename() == metadata_folder && std::all_of(fs::directory_iterator(path), {}, is_unpublished);
}

void require_own_files(const StoredRun& earlier, const StoredRun& next) {
    const fs::path& run = earlier.folder();
    const auto refuse = [&](const fs::path& name) {
        throw input_error("{} has a name that the run needs, and is damaged or not the run's; move it or remove it",
                          (run / name).string());
    };
    for (const fs::path& name : files_of_run(run, earlier.format())) {
        if (!may_be_copy(name, earlier.format()) && !could_be_own(run / name)) refuse(name);
    }
    for (const fs::path& name : files_of_run(run, next.format())) {
        const bool is_taken = may_be_copy(name, next.format())
                                  ? next.has_copy(name.c_str()) && !earlier.has_copy(name.c_str())
                                  : !is_file_of_run(name, earlier.format());
        if (is_taken) refuse(name);
    }
}

void remove_unpublished(const fs::path& run) {
    for (const fs::path& folder : {run, run / metadata_folder, run / checkpoint_folder}) {
        if (!fs::is_directory(folder)) continue;
        for (const fs::path& file : std::vector<fs::path>(fs::directory_iterator(folder), {})) {
            if (is_unpublished(file)) fs::remove(file);
        }
    }
}

// The summary goes first, then the checkpoints, and then each series from its end.
void remove_output(const fs::path& run, const RunFormat& format) {
    fs::remove(run / format.summary);
    std::vector<fs::path> names = files_of_run(run, format);
    std::erase_if(names, [&](const fs::path& name) { return !format.is_data(name) && !checkpoint_step(name); });
    std::ranges::reverse(names);
    std::ranges::stable_partition(names, [](const fs::path& name) { return checkpoint_step(name).has_value(); });
    for (const fs::path& name : names) fs::remove(run / name);
    if (const fs::path checkpoints = run / checkpoint_folder;
        fs::is_directory(fs::symlink_status(checkpoints)) && fs::is_empty(checkpoints)) {
        fs::remove(checkpoints);
    }
}

}  // namespace trine::engine
