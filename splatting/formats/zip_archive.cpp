#include "splatting/formats/zip_archive.h"

#include <minizip/unzip.h>

namespace trine::splatting {
namespace {

constexpr std::size_t longest_name = 4096;
constexpr unsigned zip_read_size = 1 << 16;
constexpr int case_sensitive = 1;

// The entries are images, which are compressed already, and a small JSON file.
constexpr std::size_t max_growth = 4, allowance = 16 << 20;

}  // namespace

ZipArchive::ZipArchive(const std::filesystem::path& path)
    : archive_(unzOpen64(path.c_str()), unzClose), size_(std::filesystem::file_size(path)) {
    if (!archive_) throw input_error("cut short or damaged: the ZIP archive has no directory at its end");
}

std::vector<std::string> ZipArchive::names() {
    std::vector<std::string> names;
    unzFile archive = archive_.get();
    for (int status = unzGoToFirstFile(archive); status == UNZ_OK; status = unzGoToNextFile(archive)) {
        std::array<char, longest_name + 1> name{};
        unzGetCurrentFileInfo64(archive, nullptr, name.data(), longest_name, nullptr, 0, nullptr, 0);
        names.emplace_back(name.data());
    }
    return names;
}

Bytes ZipArchive::read(const std::string& name) {
    unzFile archive = archive_.get();
    if (unzLocateFile(archive, name.c_str(), case_sensitive) != UNZ_OK) {
        throw input_error("{}: not in the archive", name);
    }
    Bytes bytes;
    int status = unzOpenCurrentFile(archive);
    for (bool more = status == UNZ_OK; more; more = status > 0) {
        const std::size_t done = bytes.size();
        if (done > max_growth * size_ + allowance) throw input_error("{}: unpacks to more than is plausible", name);
        bytes.resize(done + zip_read_size);
        status = unzReadCurrentFile(archive, &bytes[done], zip_read_size);
        bytes.resize(done + std::max(status, 0));
    }
    if (status != UNZ_OK || unzCloseCurrentFile(archive) != UNZ_OK) {
        throw input_error("{}: damaged, encrypted, or packed by another method than deflate", name);
    }
    return bytes;
}

}  // namespace trine::splatting
