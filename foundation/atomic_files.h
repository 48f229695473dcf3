// Files that appear whole or not at all, whenever the process or the machine dies.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string_view>

namespace trine {

/// An atomic replace: `write` fills an UnfinishedFile, which is then published. Throws Error, naming `path`.
void publish(const std::filesystem::path& path, const std::function<void(const std::filesystem::path&)>& write);

/// Calls `write`, and turns any exception but an InputError into an Error that names the file.
void writing(const std::filesystem::path& path, const std::function<void()>& write);

/// The path itself, or where it leads if it is a symbolic link. Publishing there keeps the link. Throws InputError.
std::filesystem::path link_target(const std::filesystem::path& path);

/// Makes the folder and its parents, and syncs them so that they survive a power cut. Throws InputError.
void make_folder(const std::filesystem::path& folder);

void publish_text(const std::filesystem::path& path, std::string_view text);

/// Whether this is the name of an UnfinishedFile.
bool is_unpublished(const std::filesystem::path& path);

/// For a process that is about to die: removes every UnfinishedFile, and blocks any thread that begins or ends another.
void abandon_unfinished_files();

/// Owns a POSIX file descriptor.
class Descriptor {
public:
    Descriptor(const std::filesystem::path& path, int flags, unsigned mode = 0666);
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor();

    [[nodiscard]] int number() const { return number_; }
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

/// An empty hidden file beside `path`, which either replaces `path` or is removed. Its functions throw Error.
class UnfinishedFile {
public:
    explicit UnfinishedFile(std::filesystem::path path);
    UnfinishedFile(const UnfinishedFile&) = delete;
    UnfinishedFile& operator=(const UnfinishedFile&) = delete;
    ~UnfinishedFile();

    [[nodiscard]] const std::filesystem::path& hidden_path() const { return hidden_; }
    /// Open for appending.
    [[nodiscard]] const Descriptor& descriptor() const { return file_; }
    /// Syncs and renames it. It takes the mode and, if permitted, the owner of the file that it replaces.
    void publish();

private:
    std::filesystem::path path_, hidden_;
    Descriptor file_;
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
