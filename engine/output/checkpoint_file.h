// A saved state as an HDF5 file. docs/long-runs.md has the layout.
#pragma once

#include "compute/archive.h"
#include "engine/output/download_pipeline.h"
#include "engine/output/hdf5.h"
#include "engine/output/run_files.h"

namespace trine::engine {

/// The arrays leave the device in pieces, which the lanes download, sum and write side by side. Each array is freed
/// once it is written.
void write_checkpoint(const std::filesystem::path& path, const Json& manifest, std::int64_t step,
                      std::vector<Archive::Array> arrays, const Lanes& lanes, Ranks& ranks);
/// What the other ranks do meanwhile.
void send_checkpoint(std::vector<Archive::Array> arrays, const Lanes& lanes, Ranks& ranks);

class CheckpointFile final : public Archive::Source {
public:
    /// Throws Error unless it is a checkpoint, of a version that we can read.
    explicit CheckpointFile(const std::filesystem::path& path);

    /// Of the run that it belongs to.
    [[nodiscard]] Json manifest() const;
    [[nodiscard]] std::size_t bytes_of(const std::string& name) const override;
    void read(const std::string& name, std::size_t item_bytes, const Take& take) const override;

private:
    hdf5::Object file_;
};

}  // namespace trine::engine
