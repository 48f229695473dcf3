// What the library has to tell a user, though nothing has failed.
#pragma once

#include <cstdio>
#include <mutex>
#include <set>
#include <string>

namespace trine {

/// Writes a line to the standard error, unless this process has written it before.
inline void notify_once(const std::string& text) {
    static std::mutex mutex;
    static std::set<std::string> written;
    const std::scoped_lock lock(mutex);
    if (written.insert(text).second) std::fputs(("trine: " + text + "\n").c_str(), stderr);
}

}  // namespace trine
