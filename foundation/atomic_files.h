// Files that appear whole or not at all, whenever the process or the machine dies.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string_view>

namespace trine {

/// An atomic replace: `write` fills a hidden file beside `path`, which is then synced and renamed. Throws Error, naming
/// `path`.
void publish(const std::filesystem::path& path, const std::function<void(const std::filesystem::path&)>& write);

/// Makes the folder and its parents, and syncs them so that they survive a power cut. Throws InputError.
void make_folder(const std::filesystem::path& folder);

void publish_text(const std::filesystem::path& path, std::string_view text);

/// Whether this is a hidden file that `publish` has not finished.
bool is_unpublished(const std::filesystem::path& path);

/// Owns a POSIX file descriptor.
class Descriptor {
public:
    Descriptor(const std::filesystem::path& path, int flags);
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor();

    void append(std::string_view text) const;
    void sync() const;
    /// Starts write-back without waiting, so that `sync` takes less time. Only `sync` reports a failure.
    void start_sync() const;
    /// False if another process has the lock. The lock ends with this object, or with the process.
    [[nodiscard]] bool try_lock() const;
    /// Whether `path` still names this file.
    [[nodiscard]] bool is_at(const std::filesystem::path& path) const;

private:
    int number_;
};

/// Keeps other processes from locking a folder. It locks a file there, because network file systems share the locks of
/// files between machines, and not those of folders. A process that dies leaves the file, but not the lock.
class FolderLock {
public:
    static constexpr const char* file_name = ".lock";

    /// Throws InputError if another process has the folder, or if it cannot be written.
    explicit FolderLock(const std::filesystem::path& folder);
    FolderLock(const FolderLock&) = delete;
    FolderLock& operator=(const FolderLock&) = delete;
    ~FolderLock();

private:
    std::filesystem::path path_;
    std::optional<Descriptor> file_;
};

}  // namespace trine
