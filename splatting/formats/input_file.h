// Reading a file piece by piece. Failures are InputErrors that leave naming the file to the caller.
#pragma once

#include <filesystem>
#include <optional>

#include "splatting/formats/bytes.h"
#include "splatting/formats/read_meter.h"

namespace trine::splatting {

/// A regular file, which many threads may read at once.
class InputFile {
public:
    explicit InputFile(std::filesystem::path path);
    InputFile(const InputFile&) = delete;
    InputFile& operator=(const InputFile&) = delete;
    ~InputFile();

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }
    [[nodiscard]] std::size_t size() const { return size_; }

    /// Allocates only if the file holds that much. `what` is for the message if it does not.
    [[nodiscard]] Bytes read(std::size_t offset, std::size_t size, std::string_view what = "a part") const;
    [[nodiscard]] Bytes read_all() const { return read(0, size_); }

private:
    std::filesystem::path path_;
    std::size_t size_ = 0;
    int descriptor_ = -1;
    ReadMeter* meter_ = read_meter;
};

/// Reads a file from start to end, through a buffer. What it returns is valid until the next call.
class Cursor {
public:
    explicit Cursor(const InputFile& file) : file_(file) {}

    [[nodiscard]] std::size_t offset() const { return offset_; }
    [[nodiscard]] std::size_t left() const { return file_.size() - offset_; }
    [[nodiscard]] std::size_t line_number() const { return line_number_; }

    void skip(std::size_t size);
    ByteView take(std::size_t size);
    /// The next line, without its line feed; or nothing at the end of the file.
    std::optional<std::string_view> line();

private:
    ByteView peek(std::size_t at_least);

    const InputFile& file_;
    Bytes window_;
    std::size_t window_offset_ = 0, offset_ = 0, line_number_ = 0;
};

/// A file that another one names, which must be in `folder` or below it.
std::filesystem::path companion_path(const std::filesystem::path& folder, const std::string& name);
/// Errors give `name`.
Bytes read_companion(const std::filesystem::path& folder, const std::string& name);

/// Throws InputError if a file that begins so is only Git LFS's stand-in for the real one.
void refuse_lfs_pointer(ByteView start);

}  // namespace trine::splatting
