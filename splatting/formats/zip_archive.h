// Reading the files in a ZIP archive.
#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "splatting/formats/bytes.h"

namespace trine::splatting {

class ZipArchive {
public:
    explicit ZipArchive(const std::filesystem::path& path);

    std::vector<std::string> names();
    /// Memory grows with what the entry turns out to hold, not with what it claims. Errors give `name`.
    Bytes read(const std::string& name);

private:
    std::unique_ptr<void, int (*)(void*)> archive_;
    std::size_t size_;
};

}  // namespace trine::splatting
