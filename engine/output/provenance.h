// Provenance: which inputs, settings and program made a file, and whether two runs had the same ones.
#pragma once

#include <span>

#include "compute/device.h"
#include "engine/output/hdf5.h"
#include "engine/output/run_files.h"

namespace trine::engine {

/// Trine's version, the compiler, and the linker's build ID.
const std::string& build_name();

/// The settings `backend` and `device`, and `threads` for the CPU.
Json settings_of(const DeviceInfo& device);

/// A CRC-32, which represents data that are too large for a manifest.
class Checksum {
public:
    template <class T>
    Checksum& add(const std::vector<T>& values) {
        return add(std::as_bytes(std::span(values)));
    }
    Checksum& add(std::string_view text) { return add(std::as_bytes(std::span(text))); }
    Checksum& add(std::span<const std::byte> bytes);
    /// Appends `length` bytes whose checksum is `next`, as zlib's crc32_combine does.
    void join(Checksum next, std::size_t length);

    [[nodiscard]] std::uint32_t value() const { return crc_; }
    [[nodiscard]] std::string text() const;

private:
    std::uint32_t crc_ = 0;
};

/// The values of a TOML file after its overrides, without the keys that are left out, such as "time.end".
Json values_of(std::string_view toml, const std::vector<std::string>& overrides,
               std::initializer_list<std::string_view> left_out);

/// A phrase for each difference that forbids resuming the earlier run. The length, the device and the paths of the
/// input files may differ.
std::vector<std::string> differences(const Json& earlier, const Json& now, const RunFormat& format);

/// The provenance that each file carries: the manifest's format, version, build, settings and inputs.
Json provenance_of(const Json& manifest);
/// Writes it as attributes of the root.
void write_provenance(const hdf5::Object& file, const Json& manifest);
/// The same, as fixed-length strings whose names begin with "trine_", for files in another standard's format.
void write_prefixed_provenance(const hdf5::Object& file, const Json& manifest);

/// CSV has no comments, so a table's provenance is JSON in this file beside it.
std::filesystem::path provenance_file_of(std::filesystem::path table);
/// Atomically writes the table, and then its provenance. A crash never pairs it with an earlier table's provenance.
void publish_table(const std::filesystem::path& table, const Json& manifest,
                   const std::function<void(const std::filesystem::path&)>& write);
void publish_table(const std::filesystem::path& table, const Json& manifest, std::string_view text);

/// Throws Error if the version is newer than the newest that this program reads.
void require_version(double version, int newest);
hdf5::Object open_versioned(const std::filesystem::path& file, int newest_version);

}  // namespace trine::engine
