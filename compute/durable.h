// Files that appear whole or not at all, whenever the process or the machine dies.
#pragma once

#include <filesystem>
#include <functional>
#include <string_view>

namespace trine {

/// Has `write` fill a hidden file beside `path`, syncs that, and renames it. Throws Error, naming `path`.
void publish(const std::filesystem::path& path, const std::function<void(const std::filesystem::path&)>& write);

void publish_text(const std::filesystem::path& path, std::string_view text);

/// Whether this is a hidden file that `publish` has not finished.
bool is_unpublished(const std::filesystem::path& path);

/// An open file or folder of the system's.
class Descriptor {
public:
    Descriptor(const std::filesystem::path& path, int flags);
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor();

    void append(std::string_view text) const;
    void sync() const;
    /// False if another process has the lock. Ours ends with this object, or with the process.
    [[nodiscard]] bool try_lock() const;

private:
    int number_;
};

}  // namespace trine
