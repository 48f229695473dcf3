// What the targets of splat files share.
#pragma once

#include "tests/fuzz/target.h"
#include "trine/splat_files.h"

namespace trine::fuzz {

Splats few_splats(int degree);
/// Those, as our own writer saves them under this name.
std::string saved(const std::string& name, int degree);

/// Loads a file, and requires what Splats promises.
void load_still(const std::filesystem::path& path);

}  // namespace trine::fuzz
