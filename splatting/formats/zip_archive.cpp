#include "splatting/formats/zip_archive.h"

#include <minizip/unzip.h>
#include <minizip/zip.h>

#include <sstream>

namespace trine::splatting {
namespace {

constexpr std::size_t longest_name = 4096;
constexpr unsigned zip_read_size = 1 << 16;
constexpr int case_sensitive = 1;

// The entries are images, which are compressed already, and a small JSON file.
constexpr std::size_t max_growth = 4, allowance = 16 << 20;

/// minizip's callbacks, for writing to memory.
zlib_filefunc64_def writing_to(std::ostream& stream) {
    static constexpr auto of = [](void* opened) -> std::ostream& { return *static_cast<std::ostream*>(opened); };
    return {.zopen64_file = [](void* opaque, const void*, int) { return opaque; },
            .zwrite_file =
                [](void*, void* opened, const void* bytes, uLong size) {
                    return of(opened).write(static_cast<const char*>(bytes), std::streamsize(size)) ? size : 0;
                },
            .ztell64_file = [](void*, void* opened) { return ZPOS64_T(of(opened).tellp()); },
            .zseek64_file = [](void*, void* opened, ZPOS64_T offset, int from) -> long {
                const auto base = from == ZLIB_FILEFUNC_SEEK_END ? std::ios::end : std::ios::beg;
                return of(opened).seekp(std::streamoff(offset), base) ? 0 : -1;
            },
            .zclose_file = [](void*, void*) { return 0; },
            .zerror_file = [](void*, void* opened) { return int(of(opened).fail()); },
            .opaque = &stream};
}

}  // namespace

Bytes make_zip(const ZipEntries& entries) {
    std::ostringstream stream;
    zlib_filefunc64_def callbacks = writing_to(stream);
    zipFile archive = zipOpen2_64("", APPEND_STATUS_CREATE, nullptr, &callbacks);
    const zip_fileinfo dated{.tmz_date = {.tm_mday = 1, .tm_year = 1980}};
    bool ok = true;
    for (const auto& [name, bytes] : entries) {
        ok = ok &&
             zipOpenNewFileInZip(archive, name.c_str(), &dated, nullptr, 0, nullptr, 0, nullptr, 0, 0) == ZIP_OK &&
             zipWriteInFileInZip(archive, bytes.data(), unsigned(bytes.size())) == ZIP_OK &&
             zipCloseFileInZip(archive) == ZIP_OK;
    }
    if (zipClose(archive, nullptr) != ZIP_OK || !ok) throw make_error("out of memory for a ZIP archive");
    return {stream.view().begin(), stream.view().end()};
}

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
