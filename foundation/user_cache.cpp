#include "foundation/user_cache.h"

#include <cstdlib>
#include <map>

#include "foundation/atomic_files.h"

namespace trine {

namespace fs = std::filesystem;

fs::path user_cache_folder(const char* name) {
    const char *cache = std::getenv("XDG_CACHE_HOME"), *home = std::getenv("HOME");  // NOLINT(concurrency-mt-unsafe)
    const fs::path base = cache != nullptr && *cache == '/' ? fs::path(cache)
                          : home != nullptr                 ? fs::path(home) / ".cache"
                                                            : "";
    return base.is_absolute() ? base / "trine" / name : fs::path();
}

void remove_oldest_files(const fs::path& folder, std::size_t kept) {
    std::multimap<fs::file_time_type, fs::path> files;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
        if (!is_unpublished(entry.path())) files.emplace(entry.last_write_time(), entry.path());
    }
    for (; files.size() > kept; files.erase(files.begin())) fs::remove(files.begin()->second);
}

}  // namespace trine
