#include "foundation/atomic_files.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>

#include "foundation/error.h"

namespace trine {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view unfinished = ".partial";
constexpr mode_t read_and_write = 0666;

[[noreturn]] void fail() { throw make_error("{}", std::strerror(errno)); }

}  // namespace

Descriptor::Descriptor(const fs::path& path, int flags)
    : number_(open(path.c_str(), flags | O_CLOEXEC, read_and_write)) {
    if (number_ < 0) fail();
}

Descriptor::~Descriptor() { close(number_); }

void Descriptor::append(std::string_view text) const {
    while (!text.empty()) {
        const ssize_t written = write(number_, text.data(), text.size());
        if (written < 0 && errno != EINTR) fail();
        if (written > 0) text.remove_prefix(written);
    }
}

void Descriptor::sync() const {
    if (fsync(number_) != 0 && errno != EINVAL) fail();  // some file systems cannot sync a folder
}

void Descriptor::start_sync() const {
    sync_file_range(number_, 0, 0, SYNC_FILE_RANGE_WRITE);
    posix_fadvise(number_, 0, 0,
                  POSIX_FADV_DONTNEED);  // so that later writes reuse the pages that have reached the disk
}

bool Descriptor::try_lock() const { return flock(number_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK; }

bool Descriptor::is_at(const fs::path& path) const {
    struct stat own {
    }, named{};
    return fstat(number_, &own) == 0 && stat(path.c_str(), &named) == 0 && own.st_ino == named.st_ino;
}

FolderLock::FolderLock(const fs::path& folder) : path_(folder / file_name) {
    try {
        file_.emplace(path_, O_RDWR | O_CREAT);
    } catch (const Error& error) {
        throw input_error("cannot write in {}: {}", folder.string(), error.what());
    }
    // Its last holder may have removed the file since we opened it.
    if (!file_->try_lock() || !file_->is_at(path_)) throw input_error("another process is writing {}", folder.string());
}

FolderLock::~FolderLock() { unlink(path_.c_str()); }

void publish(const fs::path& path, const std::function<void(const fs::path&)>& write) {
    const fs::path folder = fs::absolute(path).parent_path();
    const fs::path hidden = folder / fmt::format(".{}.{}{}", path.filename().string(), getpid(), unfinished);
    std::error_code ignored;
    try {
        write(hidden);
        Descriptor(hidden, O_RDONLY).sync();
        if (rename(hidden.c_str(), path.c_str()) != 0) fail();
        Descriptor(folder, O_RDONLY).sync();
    } catch (const InputError&) {
        fs::remove(hidden, ignored);
        throw;
    } catch (const std::exception& error) {
        fs::remove(hidden, ignored);
        throw make_error("cannot write {}: {}", path.string(), error.what());
    }
}

void make_folder(const fs::path& folder) {
    std::error_code failure;
    const bool is_new = fs::create_directories(folder, failure);
    if (failure) throw input_error("cannot make the folder {}: {}", folder.string(), failure.message());
    if (const fs::path above = folder / ".."; is_new && access(above.c_str(), R_OK) == 0)
        Descriptor(above, O_RDONLY).sync();
}

void publish_text(const fs::path& path, std::string_view text) {
    publish(path, [&](const fs::path& hidden) { Descriptor(hidden, O_WRONLY | O_CREAT | O_TRUNC).append(text); });
}

bool is_unpublished(const fs::path& path) {
    return path.filename().string().starts_with('.') && path.extension() == unfinished;
}

}  // namespace trine
