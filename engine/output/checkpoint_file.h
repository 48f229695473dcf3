// A checkpoint as an HDF5 file. docs/long-runs.md has the layout.
#pragma once

#include "compute/archive.h"
#include "engine/output/download_pipeline.h"
#include "engine/output/hdf5.h"
#include "engine/output/run_files.h"

namespace trine::engine {

/// On the first rank. The arrays are downloaded, checksummed and written in chunks, one chunk per queue at a time. Each
/// array's device copy is freed once it is written.
void write_checkpoint(const std::filesystem::path& path, const Json& manifest, std::int64_t step,
                      std::vector<Archive::Array> arrays, const DownloadQueues& queues, Ranks& ranks);
/// On the other ranks: sends their parts of the arrays to the first.
void send_checkpoint(std::vector<Archive::Array> arrays, const DownloadQueues& queues, Ranks& ranks);

class CheckpointFile final : public Archive::Source {
public:
    /// Throws Error unless the file is a checkpoint, in a version that this program reads.
    explicit CheckpointFile(const std::filesystem::path& path);

    /// The manifest of the run that saved it.
    [[nodiscard]] Json manifest() const;
    [[nodiscard]] bool has(const std::string& name) const override { return file_.has_child(name); }
    [[nodiscard]] std::size_t bytes_of(const std::string& name) const override;
    void read(const std::string& name, std::size_t item_bytes, const Take& take) const override;

private:
    hdf5::Object file_;
};

}  // namespace trine::engine
