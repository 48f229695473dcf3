// Reading and making ZIP archives.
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

using ZipEntries = std::vector<std::pair<std::string, Bytes>>;

/// Stores the files uncompressed, under their names.
Bytes make_zip(const ZipEntries& entries);

}  // namespace trine::splatting
