#include "foundation/atomic_files.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <mutex>
#include <set>

#include "foundation/error.h"

namespace trine {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view unfinished = ".partial";

std::mutex unfinished_mutex;
std::set<fs::path> unfinished_files;

[[noreturn]] void fail() { throw make_error("{}", std::strerror(errno)); }

/// The file that it will replace may be private, so in that case it begins as private too.
Descriptor create_hidden(const fs::path& hidden, const fs::path& replaced) {
    struct stat old {};
    const bool replaces = lstat(replaced.c_str(), &old) == 0 && S_ISREG(old.st_mode);
    const std::scoped_lock lock(unfinished_mutex);
    unlink(hidden.c_str());  // a dead process may have had our number
    unfinished_files.insert(hidden);
    return {hidden, O_WRONLY | O_CREAT | O_EXCL | O_APPEND, replaces ? 0600U : 0666U};
}

}  // namespace

Descriptor::Descriptor(const fs::path& path, int flags, unsigned mode)
    : number_(open(path.c_str(), flags | O_CLOEXEC, mode)) {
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

FolderLock::~FolderLock() {
    if (std::error_code ignored; fs::is_empty(path_, ignored)) unlink(path_.c_str());  // or it is the user's
}

UnfinishedFile::UnfinishedFile(fs::path path)
    : path_(std::move(path)),
      hidden_(fs::absolute(path_).replace_filename(
          fmt::format(".{}.{}{}", path_.filename().string(), getpid(), unfinished))),
      file_(create_hidden(hidden_, path_)) {}

UnfinishedFile::~UnfinishedFile() {
    const std::scoped_lock lock(unfinished_mutex);
    if (unfinished_files.erase(hidden_) > 0) unlink(hidden_.c_str());
}

void UnfinishedFile::publish() {
    // Some file systems have no owners or modes, and only root can give a file away, so these may fail.
    if (struct stat old{}; lstat(path_.c_str(), &old) == 0 && S_ISREG(old.st_mode)) {
        std::ignore = fchown(file_.number(), -1, old.st_gid);
        fchmod(file_.number(), old.st_mode & ACCESSPERMS);
        std::ignore = fchown(file_.number(), old.st_uid, -1);
    }
    file_.sync();
    {
        const std::scoped_lock lock(unfinished_mutex);
        if (rename(hidden_.c_str(), path_.c_str()) != 0) fail();
        unfinished_files.erase(hidden_);
    }
    Descriptor(hidden_.parent_path(), O_RDONLY).sync();
}

void abandon_unfinished_files() {
    unfinished_mutex.lock();
    for (const fs::path& file : unfinished_files) unlink(file.c_str());
}

void publish(const fs::path& path, const std::function<void(const fs::path&)>& write) {
    writing(path, [&] {
        UnfinishedFile file(path);
        write(file.hidden_path());
        file.publish();
    });
}

void writing(const fs::path& path, const std::function<void()>& write) {
    try {
        write();
    } catch (const InputError&) {
        throw;
    } catch (const std::exception& error) {
        throw make_error("cannot write {}: {}", path.string(), error.what());
    }
}

fs::path link_target(const fs::path& path) {
    constexpr int max_links = 40;  // as in Linux
    fs::path target = path;
    std::error_code ignored;
    for (int links = 0; fs::is_symlink(target, ignored); ++links) {
        if (links == max_links) throw input_error("cannot write {}: {}", path.string(), std::strerror(ELOOP));
        target = target.parent_path() / fs::read_symlink(target);
    }
    return target;
}

void make_folder(const fs::path& folder) {
    std::error_code failure;
    const bool is_new = fs::create_directories(folder, failure);
    if (failure) throw input_error("cannot make the folder {}: {}", folder.string(), failure.message());
    if (const fs::path above = folder / ".."; is_new && access(above.c_str(), R_OK) == 0)
        Descriptor(above, O_RDONLY).sync();
}

void publish_text(const fs::path& path, std::string_view text) {
    publish(path, [&](const fs::path& hidden) { Descriptor(hidden, O_WRONLY).append(text); });
}

bool is_unpublished(const fs::path& path) {
    const std::string process = path.stem().extension();
    return path.filename().string().starts_with('.') && path.extension() == unfinished && process.size() > 1 &&
           process.find_first_not_of("0123456789", 1) == std::string::npos;
}

}  // namespace trine
