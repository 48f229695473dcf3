#include "splatting/formats/input_file.h"

#include <fcntl.h>
#include <unistd.h>

namespace trine::splatting {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t longest_line = 1 << 16;
constexpr std::size_t window_size = 1 << 20;

}  // namespace

InputFile::InputFile(fs::path path) : path_(std::move(path)) {
    std::error_code error;
    const fs::file_status status = fs::status(path_, error);
    if (!error && !fs::is_regular_file(status)) throw input_error("not a regular file");
    if (!error) size_ = fs::file_size(path_, error);
    if (error) throw input_error("{}", error.message());
    descriptor_ = open(path_.c_str(), O_RDONLY | O_CLOEXEC);
    if (descriptor_ < 0) throw input_error("{}", std::strerror(errno));
    if (meter_ != nullptr) meter_->opened += size_;
}

InputFile::~InputFile() { close(descriptor_); }

Bytes InputFile::read(std::size_t offset, std::size_t size, std::string_view what) const {
    require_bytes(size_, offset, size, what);
    if (meter_ != nullptr) {
        if (meter_->cancelled) throw input_error("loading was cancelled");
        meter_->read += size;
    }
    Bytes bytes(size);
    for (std::size_t done = 0; done < size;) {
        const ssize_t got = pread(descriptor_, bytes.data() + done, size - done, off_t(offset + done));
        if (got == 0) throw input_error("the file shrank while it was being read");
        if (got < 0 && errno != EINTR) throw input_error("{}", std::strerror(errno));
        if (got > 0) done += got;
    }
    return bytes;
}

ByteView Cursor::peek(std::size_t at_least) {
    if (offset_ + at_least > window_offset_ + window_.size()) {
        window_ = file_.read(offset_, std::max(at_least, std::min(window_size, left())));
        window_offset_ = offset_;
    }
    return ByteView(window_).subspan(offset_ - window_offset_);
}

void Cursor::skip(std::size_t size) {
    require_bytes(file_.size(), offset_, size, "a part");
    offset_ += size;
}

ByteView Cursor::take(std::size_t size) {
    const ByteView bytes = peek(size).first(size);
    skip(size);
    return bytes;
}

std::optional<std::string_view> Cursor::line() {
    if (left() == 0) return std::nullopt;
    ++line_number_;
    const std::string_view ahead = as_text(peek(std::min(longest_line, left())));
    const std::string_view text = ahead.substr(0, ahead.find('\n'));
    if (text.size() >= longest_line) throw input_error("line {} has no end in {} bytes", line_number_, longest_line);
    skip(std::min(text.size() + 1, left()));
    return text;
}

fs::path companion_path(const fs::path& folder, const std::string& name) {
    const fs::path relative = fs::path(name).lexically_normal();
    if (relative.empty() || relative.is_absolute() || *relative.begin() == ".." || name.find('\0') != std::string::npos)
        throw input_error("the name leads outside the scene's folder");
    return folder / relative;
}

Bytes read_companion(const fs::path& folder, const std::string& name) {
    try {
        Bytes bytes = InputFile(companion_path(folder, name)).read_all();
        refuse_lfs_pointer(bytes);
        return bytes;
    } catch (const InputError& error) {
        throw input_error("{}: {}", name, error.what());
    }
}

void refuse_lfs_pointer(ByteView start) {
    if (!as_text(start).starts_with("version https://git-lfs")) return;
    throw input_error("a Git LFS pointer, not the file itself; fetch that with `git lfs pull`");
}

}  // namespace trine::splatting
