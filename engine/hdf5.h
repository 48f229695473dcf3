// The little of HDF5 that Trine needs, with ownership and exceptions. One thread at a time.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace trine::hdf5 {

using Shape = std::vector<std::size_t>;

/// An open file or dataset. Elements are float, double, std::int64_t, std::int32_t or std::uint8_t.
class Object {
public:
    static Object create_file(const std::filesystem::path& path);
    static Object open_file(const std::filesystem::path& path);

    Object(Object&& other) noexcept : id_(std::exchange(other.id_, none)) {}
    Object& operator=(Object&&) = delete;
    ~Object();

    /// Unlike the destructor, this reports a failed write.
    void close();

    /// With any groups that the name has.
    template <class T>
    [[nodiscard]] Object create_dataset(const std::string& name, const Shape& shape) const;
    [[nodiscard]] Object open_dataset(const std::string& name) const;
    /// The names in a file's root.
    [[nodiscard]] std::vector<std::string> children() const;
    [[nodiscard]] Shape shape() const;

    /// Fills whole rows of the first dimension.
    template <class T>
    void write(const std::vector<T>& values, std::size_t first_row = 0) const;
    template <class T>
    [[nodiscard]] std::vector<T> read() const;

    void set_attribute(const char* name, std::int64_t value) const;
    void set_attribute(const char* name, const std::vector<float>& values) const;
    void set_attribute(const char* name, const std::string& text) const;
    void set_attribute(const char* name, const std::vector<std::string>& texts) const;

private:
    static constexpr std::int64_t none = -1;

    /// Takes the result of any HDF5 call that makes an identifier.
    explicit Object(std::int64_t id);
    static Object space_of(const Shape& shape);
    void set_texts(const char* name, const Shape& shape, std::span<const std::string> texts) const;

    std::int64_t id_;
};

}  // namespace trine::hdf5
