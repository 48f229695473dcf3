#include "foundation/private_library.h"

#include <dlfcn.h>

namespace trine {

namespace fs = std::filesystem;

fs::path private_library(std::string_view name) {
    static const char here = 0;
    Dl_info self{};
    dladdr(&here, &self);
    const fs::path holder = self.dli_fname != nullptr ? self.dli_fname : "";
    if (holder.filename().string().find(".so") != std::string::npos) return holder.parent_path() / "trine" / name;
    return fs::read_symlink("/proc/self/exe").parent_path().parent_path() / "lib/trine" / name;
}

}  // namespace trine
