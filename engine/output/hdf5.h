// The part of HDF5 that Trine needs, with RAII and exceptions. Any thread may call it: one lock serialises all calls.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace trine::hdf5 {

using Shape = std::vector<std::size_t>;

struct Storage {
    /// Whether large datasets use the shuffle and deflate filters, which every build of HDF5 reads.
    bool compressed = false;
    /// Whether each dataset gets the attribute `crc32`, of its values' bytes. It must then be written in one call.
    bool checksums = false;
};

/// An open file, group or dataset. Elements are float, double, std::uint8_t, or integers of 32 or 64 bits.
class Object {
public:
    static Object create_file(const std::filesystem::path& path, Storage storage = {});
    static Object open_file(const std::filesystem::path& path);

    Object(Object&& other) noexcept : id_(std::exchange(other.id_, none)), storage_(other.storage_) {}
    Object& operator=(Object&&) = delete;
    ~Object();

    /// Unlike the destructor, this reports a failed write.
    void close();

    /// Also creates any groups in the name's path.
    template <class T>
    [[nodiscard]] Object create_dataset(const std::string& name, const Shape& shape) const;
    [[nodiscard]] Object create_group(const std::string& name) const;
    /// Throws Error, with the cause, if this build of HDF5 could not read the dataset's values as numbers.
    [[nodiscard]] Object open_dataset(const std::string& name) const;
    [[nodiscard]] Object open_group(const std::string& name) const;
    /// The names in a group, or in a file's root.
    [[nodiscard]] std::vector<std::string> children() const;
    /// The groups on the way to it must exist.
    [[nodiscard]] bool has_child(const std::string& path) const;
    /// Of a child that exists.
    [[nodiscard]] bool is_group(const std::string& path) const;
    [[nodiscard]] Shape shape() const;

    /// Writes whole rows of the first dimension, and converts the values to the dataset's type.
    template <class T>
    void write(const std::vector<T>& values, std::size_t first_row = 0) const;
    /// Throws Error if the values do not match their `crc32`.
    template <class T>
    [[nodiscard]] std::vector<T> read() const;
    /// This compares no checksum, so call `verify` first.
    template <class T>
    [[nodiscard]] std::vector<T> read_rows(std::size_t first_row, std::size_t count) const;
    /// Throws Error if this dataset, or any in this file or group, does not match its `crc32`.
    void verify() const;

    /// Raw access to a one-dimensional dataset, in its own type. `first` is a byte offset, and ranges hold whole
    /// elements.
    [[nodiscard]] std::size_t bytes() const;
    void write_bytes(std::span<const std::byte> bytes, std::size_t first) const;
    void read_bytes(std::span<std::byte> bytes, std::size_t first) const;

    [[nodiscard]] bool has_attribute(const char* name) const;
    /// Reads a string of either kind. Fixed-length ones lie in HDF5's checksummed headers, but others lie in its global
    /// heap, where damage can make it loop for ever. So what Trine must read back is written by `set_ascii`.
    [[nodiscard]] std::string text_attribute(const char* name) const;
    /// Throws Error unless the attribute has `count` numbers.
    [[nodiscard]] std::vector<double> attribute(const char* name, std::size_t count) const;
    template <class T>
    void set_number(const char* name, T value) const;
    template <class T>
    void set_numbers(const char* name, const std::vector<T>& values) const;
    /// Fixed-length strings, for formats such as openPMD that allow no others.
    void set_ascii(const char* name, const std::string& text) const;
    void set_ascii(const char* name, const std::vector<std::string>& texts) const;
    void set_attribute(const char* name, std::int64_t value) const { set_number(name, value); }
    void set_attribute(const char* name, const std::vector<float>& values) const { set_numbers(name, values); }
    void set_attribute(const char* name, const std::string& text) const;
    void set_attribute(const char* name, const std::vector<std::string>& texts) const;

private:
    static constexpr std::int64_t none = -1;

    /// Owns the result of any HDF5 call that creates an identifier, and throws if that call failed.
    explicit Object(std::int64_t id, Storage storage = {});
    static Object space_of(const Shape& shape);
    /// The type of this dataset's elements in memory.
    [[nodiscard]] Object native_type() const;
    /// This dataset's dataspace, with a hyperslab of those rows selected.
    [[nodiscard]] Object select_rows(std::size_t first_row, const Shape& rows) const;
    /// Its path in its file.
    [[nodiscard]] std::string name() const;
    void require_readable() const;
    /// The CRC-32 of this dataset. `values` are all its values, or empty; they spare a read if they have its own type.
    [[nodiscard]] std::uint32_t checksum(std::int64_t type, std::span<const std::byte> values) const;
    void require_checksum(std::int64_t type, std::span<const std::byte> values) const;
    /// Of an attribute that is one variable-length string, of that type (global_heap.h).
    [[nodiscard]] bool has_intact_text(const Object& type) const;
    void store_attribute(const char* name, std::int64_t type, const Shape& shape, const void* values) const;
    void set_padded_texts(const char* name, const Shape& shape, std::span<const std::string> texts) const;
    void set_texts(const char* name, const Shape& shape, std::span<const std::string> texts) const;

    std::int64_t id_;
    Storage storage_;
};

/// Whether the file begins as HDF5 files do.
bool has_signature(const std::filesystem::path& path);
/// Whether the file opens as HDF5, and passes the test without an error.
bool is_file_that(const std::filesystem::path& path, bool (*test)(const Object& file));

}  // namespace trine::hdf5
