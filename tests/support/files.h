// Outside data, and files that tests make.
#pragma once

#include <filesystem>
#include <string>

#include "tests/support/required.h"

namespace trine::test {

/// A path under $TRINE_DATA, or else ../shared. Use it after REQUIRE_FILE.
std::filesystem::path outside_data(const std::string& name);

#define REQUIRE_FILE(path) \
    if (!std::filesystem::exists(path)) SKIP_UNLESS_REQUIRED("data", (path).string() + " is missing; set TRINE_DATA")

/// A file that lasts as long as this object.
class ScratchFile {
public:
    explicit ScratchFile(const std::string& text, const std::string& extension = ".xml");
    ScratchFile(const ScratchFile&) = delete;
    ScratchFile& operator=(const ScratchFile&) = delete;
    ~ScratchFile();

    std::filesystem::path path;
};

}  // namespace trine::test
