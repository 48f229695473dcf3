// What a run was made from, and by which program.
#pragma once

#include <span>

#include "compute/device.h"
#include "engine/output/hdf5.h"
#include "engine/output/run_files.h"

namespace trine::engine {

/// The version, the compiler, and the linker's hash of the program.
const std::string& build_name();

/// Its `backend` and `device`, and the CPU's `threads`.
Json settings_of(const DeviceInfo& device);

/// Stands for data that are too large to list, and tells if they change.
class Digest {
public:
    template <class T>
    Digest& add(const std::vector<T>& values) {
        return add(std::as_bytes(std::span(values)));
    }
    Digest& add(std::string_view text) { return add(std::as_bytes(std::span(text))); }
    Digest& add(std::span<const std::byte> bytes);
    /// As if it had been given the bytes, of that length, that the other was.
    void join(Digest next, std::size_t length);

    [[nodiscard]] std::uint32_t value() const { return crc_; }
    [[nodiscard]] std::string text() const;

private:
    std::uint32_t crc_ = 0;
};

/// The values of a TOML file, after its overrides, but for some keys such as "time.end".
Json values_of(std::string_view toml, const std::vector<std::string>& overrides,
               std::initializer_list<std::string_view> left_out);

/// A phrase for each way in which the second manifest asks for another run than the first. It may have another length
/// and device, and files that have moved.
std::vector<std::string> differences(const Json& earlier, const Json& now);

/// What each file says of its making: the manifest's format, version, build, settings and inputs.
Json stamp_of(const Json& manifest);
/// Gives the file those as attributes.
void stamp(const hdf5::Object& file, const Json& manifest);
/// The same in strings of a fixed length, and with names that begin with "trine_", for formats that are not ours.
void stamp_as_guest(const hdf5::Object& file, const Json& manifest);

/// A CSV file is a plain table, and its stamp is JSON in a file beside it.
std::filesystem::path stamp_file_of(std::filesystem::path table);
/// Publishes the table that `write` fills, and then its stamp. A crash never leaves it with an earlier table's.
void publish_table(const std::filesystem::path& table, const Json& manifest,
                   const std::function<void(const std::filesystem::path&)>& write);
void publish_table(const std::filesystem::path& table, const Json& manifest, std::string_view text);

/// Throws Error unless we can read that version.
void require_version(double version, int newest);
hdf5::Object open_stamped(const std::filesystem::path& file, int newest_version);

}  // namespace trine::engine
