// Provenance: which inputs, settings and program made a file, and whether two runs had the same ones.
#pragma once

#include "compute/device.h"
#include "engine/output/checksum.h"
#include "engine/output/hdf5.h"
#include "engine/output/run_files.h"

namespace trine::engine {

/// Trine's version, the compiler, and the linker's build ID.
const std::string& build_name();

/// The settings `backend` and `device`, and `threads` for the CPU.
Json settings_of(const DeviceInfo& device);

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
/// Writes a table and its provenance, each atomically. The provenance has the table's checksum, so a mismatch shows.
void publish_table(const std::filesystem::path& table, const std::filesystem::path& provenance_file,
                   const Json& manifest, const std::function<void(const Descriptor&)>& write);

/// Whether the file has either form of those attributes.
bool has_provenance(const hdf5::Object& file);
/// The contents of a JSON file that has Trine's `format` key; nothing for any other file.
std::optional<Json> read_own_json(const std::filesystem::path& file);

/// Throws Error if the version is newer than the newest that this program reads.
void require_version(double version, int newest);
hdf5::Object open_versioned(const std::filesystem::path& file, int newest_version);

}  // namespace trine::engine
