#include "engine/output/hdf5.h"

#include <hdf5.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <functional>
#include <memory>
#include <mutex>
#include <numeric>

#include "engine/output/checksum.h"
#include "engine/output/global_heap.h"
#include "foundation/assert.h"
#include "foundation/error.h"

namespace trine::hdf5 {
namespace {

static_assert(std::is_same_v<hid_t, std::int64_t>);

constexpr std::size_t elements_per_chunk = 1 << 17;
constexpr std::size_t min_compressed = 1024;  // values; a smaller dataset would grow by the size of its chunk index
constexpr unsigned deflate_level = 3;
constexpr const char* checksum_attribute = "crc32";

/// Serialises calls to HDF5, since not every build of it is thread-safe.
class LibraryLock {
public:
    // Turns off HDF5's exit handler, which crashes on a file that failed to close, and its printing of errors, which is
    // set per thread.
    LibraryLock() {
        static thread_local bool configured = false;
        if (std::exchange(configured, true)) return;
        H5dont_atexit();
        H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
    }

private:
    static inline std::recursive_mutex library;
    std::scoped_lock<std::recursive_mutex> lock_{library};
};

/// The innermost message on HDF5's error stack, or only the operating system's message if it quotes one.
std::string latest_error() {
    std::string message;
    const auto keep_first = [](unsigned depth, const H5E_error2_t* error, void* kept) -> herr_t {
        if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(kept) = error->desc;
        return 0;
    };
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_first, &message);

    if (message.starts_with("bad version number") || message.starts_with("bad superblock version")) {
        return fmt::format(
            "{}: it is damaged, or its layout is newer than HDF5 {}.{} reads; in h5py, leave out libver='latest'",
            message, H5_VERS_MAJOR, H5_VERS_MINOR);
    }
    constexpr std::string_view marker = "error message = '";
    const std::size_t found = message.find(marker);
    if (found == std::string::npos) return message;
    const std::size_t start = found + marker.size();
    return message.substr(start, message.find('\'', start) - start);
}

template <class T>
T check(T result) {
    if (result < 0) throw make_error("{}", latest_error());
    return result;
}

/// From a function that fills a buffer of a given size, and returns the length of the whole text.
std::string text_from(const auto& fill) {
    std::string text(check(fill(nullptr, 0)), '\0');
    check(fill(text.data(), text.size() + 1));
    return text;
}

template <class T>
hid_t type_of() {
    if constexpr (std::is_same_v<T, float>) return H5T_NATIVE_FLOAT;
    if constexpr (std::is_same_v<T, double>) return H5T_NATIVE_DOUBLE;
    if constexpr (std::is_same_v<T, std::int64_t>) return H5T_NATIVE_INT64;
    if constexpr (std::is_same_v<T, std::int32_t>) return H5T_NATIVE_INT32;
    if constexpr (std::is_same_v<T, std::uint64_t>) return H5T_NATIVE_UINT64;
    if constexpr (std::is_same_v<T, std::uint32_t>) return H5T_NATIVE_UINT32;
    return H5T_NATIVE_UINT8;
}

std::size_t elements_in(std::span<const std::size_t> shape) {
    return std::accumulate(shape.begin(), shape.end(), std::size_t{1}, std::multiplies{});
}

/// A chunk spans as many trailing dimensions as fit, and then a part of the next one.
std::vector<hsize_t> chunk_of(const Shape& shape) {
    std::vector<hsize_t> chunk(shape.size());
    std::size_t room = elements_per_chunk;
    for (std::size_t i = shape.size(); i-- > 0; room /= chunk[i]) chunk[i] = std::min(shape[i], room);
    return chunk;
}

/// A conversion from variable-length data to opaque bytes that leaves them as the file has them.
herr_t keep_reference(hid_t /*from*/, hid_t /*to*/, H5T_cdata_t* /*state*/, std::size_t /*count*/,
                      std::size_t /*stride*/, std::size_t /*background_stride*/, void* /*values*/, void* /*background*/,
                      hid_t /*transfer*/) {
    return 0;
}

}  // namespace

Object::Object(std::int64_t id, Storage storage) : id_(check(id)), storage_(storage) {}

Object::~Object() {
    const LibraryLock lock;
    if (id_ != none) H5Idec_ref(id_);
}

void Object::close() {
    const LibraryLock lock;
    check(H5Idec_ref(std::exchange(id_, none)));
}

// Our files never change once they are renamed into place, so they need no locks, which some cluster file systems
// refuse.

Object Object::create_file(const std::filesystem::path& path, Storage storage) {
    const LibraryLock lock;
    const Object access(H5Pcreate(H5P_FILE_ACCESS));
    check(H5Pset_file_locking(access.id_, false, true));
    check(H5Pset_libver_bounds(access.id_, H5F_LIBVER_V18, H5F_LIBVER_V18));  // lifts the 64 KB limit on attributes
    return Object(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access.id_), storage);
}

Object Object::open_file(const std::filesystem::path& path) {
    const LibraryLock lock;
    const Object access(H5Pcreate(H5P_FILE_ACCESS));
    check(H5Pset_file_locking(access.id_, false, true));
    return Object(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access.id_));
}

Object Object::space_of(const Shape& shape) {
    const std::vector<hsize_t> extents(shape.begin(), shape.end());
    return Object(shape.empty() ? H5Screate(H5S_SCALAR)
                                : H5Screate_simple(int(extents.size()), extents.data(), nullptr));
}

template <class T>
Object Object::create_dataset(const std::string& name, const Shape& shape) const {
    const LibraryLock lock;
    const Object linking(H5Pcreate(H5P_LINK_CREATE));
    check(H5Pset_create_intermediate_group(linking.id_, 1));
    const Object layout(H5Pcreate(H5P_DATASET_CREATE));
    if (storage_.compressed && elements_in(shape) >= min_compressed) {
        check(H5Pset_chunk(layout.id_, int(shape.size()), chunk_of(shape).data()));
        check(H5Pset_shuffle(layout.id_));
        check(H5Pset_deflate(layout.id_, deflate_level));
    }
    return Object(
        H5Dcreate2(id_, name.c_str(), type_of<T>(), space_of(shape).id_, linking.id_, layout.id_, H5P_DEFAULT),
        storage_);
}

Object Object::create_group(const std::string& name) const {
    const LibraryLock lock;
    const Object linking(H5Pcreate(H5P_LINK_CREATE));
    check(H5Pset_create_intermediate_group(linking.id_, 1));
    return Object(H5Gcreate2(id_, name.c_str(), linking.id_, H5P_DEFAULT, H5P_DEFAULT), storage_);
}

Object Object::open_group(const std::string& name) const {
    const LibraryLock lock;
    return Object(H5Gopen2(id_, name.c_str(), H5P_DEFAULT), storage_);
}

Object Object::open_dataset(const std::string& name) const {
    const LibraryLock lock;
    try {
        Object dataset(H5Dopen2(id_, name.c_str(), H5P_DEFAULT), storage_);
        dataset.require_readable();
        return dataset;
    } catch (const Error& error) {
        throw make_error("/{}: {}", name, error.what());
    }
}

std::string Object::name() const {
    return text_from([&](char* text, std::size_t room) { return H5Iget_name(id_, text, room); });
}

// HDF5 itself would blame its folder of plug-ins for a missing filter, and read zeros in place of a missing source.
void Object::require_readable() const {
    const H5T_class_t kind = H5Tget_class(Object(H5Dget_type(id_)).id_);
    if (kind != H5T_INTEGER && kind != H5T_FLOAT && kind != H5T_ENUM) throw Error("its values are not real numbers");

    const Object layout(H5Dget_create_plist(id_));
    for (int i = 0; i < check(H5Pget_nfilters(layout.id_)); ++i) {
        std::array<char, 32> label{};
        const H5Z_filter_t filter =
            H5Pget_filter2(layout.id_, i, nullptr, nullptr, nullptr, label.size(), label.data(), nullptr);
        if (H5Zfilter_avail(filter) > 0) continue;
        throw make_error("it needs the HDF5 filter {} ({}), which Trine lacks; save it with gzip, or uncompressed",
                         label.data(), filter);
    }

    std::size_t sources = 0;
    if (H5Pget_layout(layout.id_) == H5D_VIRTUAL) check(H5Pget_virtual_count(layout.id_, &sources));
    for (std::size_t i = 0; i < sources; ++i) {
        const std::filesystem::path own = text_from(std::bind_front(H5Fget_name, id_));
        const std::string source = text_from(std::bind_front(H5Pget_virtual_filename, layout.id_, i));
        const std::string dataset = text_from(std::bind_front(H5Pget_virtual_dsetname, layout.id_, i));
        try {
            const Object file = open_file(source == "." ? own : own.parent_path() / source);
            const Object found(H5Dopen2(file.id_, dataset.c_str(), H5P_DEFAULT));
        } catch (const Error& error) {
            throw make_error("it is a virtual dataset, and its source {} in {} cannot be read: {}", dataset, source,
                             error.what());
        }
    }
}

std::vector<std::string> Object::children() const {
    const LibraryLock lock;
    H5G_info_t root{};
    check(H5Gget_info(id_, &root));
    std::vector<std::string> names;
    for (hsize_t i = 0; i < root.nlinks; ++i) {
        names.push_back(text_from([&](char* text, std::size_t room) {
            return H5Lget_name_by_idx(id_, ".", H5_INDEX_NAME, H5_ITER_INC, i, text, room, H5P_DEFAULT);
        }));
    }
    return names;
}

bool Object::is_group(const std::string& path) const {
    const LibraryLock lock;
    return H5Iget_type(Object(H5Oopen(id_, path.c_str(), H5P_DEFAULT)).id_) == H5I_GROUP;
}

Shape Object::shape() const {
    const LibraryLock lock;
    const Object space(H5Dget_space(id_));
    std::vector<hsize_t> extents(check(H5Sget_simple_extent_ndims(space.id_)));
    check(H5Sget_simple_extent_dims(space.id_, extents.data(), nullptr));
    return {extents.begin(), extents.end()};
}

Object Object::select_rows(std::size_t first_row, const Shape& rows) const {
    const std::vector<hsize_t> count(rows.begin(), rows.end());
    std::vector<hsize_t> start(rows.size());
    start[0] = first_row;
    Object space(H5Dget_space(id_));
    check(H5Sselect_hyperslab(space.id_, H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr));
    return space;
}

template <class T>
void Object::write(const std::vector<T>& values, std::size_t first_row) const {
    const LibraryLock lock;
    if (values.empty()) return;
    Shape rows = shape();
    rows[0] = values.size() / elements_in(std::span(rows).subspan(1));
    TRINE_ASSERT(elements_in(rows) == values.size() && first_row + rows[0] <= shape()[0]);
    check(
        H5Dwrite(id_, type_of<T>(), space_of(rows).id_, select_rows(first_row, rows).id_, H5P_DEFAULT, values.data()));
    check(H5Dflush(id_));  // or a full disk would first show in the destructor
    if (!storage_.checksums) return;
    TRINE_ASSERT(rows == shape());
    set_number(checksum_attribute, checksum(type_of<T>(), std::as_bytes(std::span(values))));
}

template <class T>
std::vector<T> Object::read() const {
    const LibraryLock lock;
    std::vector<T> values(elements_in(shape()));
    if (!values.empty()) check(H5Dread(id_, type_of<T>(), H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()));
    require_checksum(type_of<T>(), std::as_bytes(std::span(values)));
    return values;
}

template <class T>
std::vector<T> Object::read_rows(std::size_t first_row, std::size_t count) const {
    const LibraryLock lock;
    Shape rows = shape();
    rows.at(0) = count;
    std::vector<T> values(elements_in(rows));
    if (values.empty()) return values;
    check(H5Dread(id_, type_of<T>(), space_of(rows).id_, select_rows(first_row, rows).id_, H5P_DEFAULT, values.data()));
    return values;
}

std::uint32_t Object::checksum(std::int64_t type, std::span<const std::byte> values) const {
    const Object own = native_type();
    engine::Checksum sum;
    if (!values.empty() && H5Tequal(own.id_, type) > 0) return sum.add(values).value();

    Shape rows = shape();
    const std::size_t all = rows.at(0), row_size = std::max<std::size_t>(elements_in(std::span(rows).subspan(1)), 1);
    std::vector<std::byte> bytes;
    for (std::size_t first = 0; first < all; first += rows[0]) {
        rows[0] = std::clamp<std::size_t>(elements_per_chunk / row_size, 1, all - first);
        bytes.resize(elements_in(rows) * H5Tget_size(own.id_));
        check(H5Dread(id_, own.id_, space_of(rows).id_, select_rows(first, rows).id_, H5P_DEFAULT, bytes.data()));
        sum.add(bytes);
    }
    return sum.value();
}

void Object::require_checksum(std::int64_t type, std::span<const std::byte> values) const {
    if (has_attribute(checksum_attribute) && checksum(type, values) != attribute(checksum_attribute, 1)[0])
        throw make_error("{} is damaged: its values do not match their checksum", name());
}

void Object::verify() const {
    const LibraryLock lock;
    if (H5Iget_type(id_) == H5I_DATASET) return require_checksum(none, {});
    for (const std::string& child : children()) Object(H5Oopen(id_, child.c_str(), H5P_DEFAULT)).verify();
}

Object Object::native_type() const { return Object(H5Tget_native_type(Object(H5Dget_type(id_)).id_, H5T_DIR_DEFAULT)); }

std::size_t Object::bytes() const {
    const LibraryLock lock;
    const Shape extents = shape();
    if (extents.size() != 1) throw make_error("a dataset has {} dimensions, and should have 1", extents.size());
    if (extents[0] > 0 && H5Dget_storage_size(id_) == 0)
        throw make_error("a dataset of {} values was never written", extents[0]);
    return extents[0] * H5Tget_size(native_type().id_);
}

void Object::write_bytes(std::span<const std::byte> bytes, std::size_t first) const {
    const LibraryLock lock;
    const Object type = native_type();
    const std::size_t size = H5Tget_size(type.id_);
    const Shape rows{bytes.size() / size};
    check(H5Dwrite(id_, type.id_, space_of(rows).id_, select_rows(first / size, rows).id_, H5P_DEFAULT, bytes.data()));
    check(H5Dflush(id_));
}

void Object::read_bytes(std::span<std::byte> bytes, std::size_t first) const {
    const LibraryLock lock;
    const Object type = native_type();
    const std::size_t size = H5Tget_size(type.id_);
    const Shape rows{bytes.size() / size};
    check(H5Dread(id_, type.id_, space_of(rows).id_, select_rows(first / size, rows).id_, H5P_DEFAULT, bytes.data()));
}

bool Object::has_child(const std::string& path) const {
    const LibraryLock lock;
    return check(H5Lexists(id_, path.c_str(), H5P_DEFAULT)) > 0;
}

bool Object::has_attribute(const char* name) const {
    const LibraryLock lock;
    return check(H5Aexists(id_, name)) > 0;
}

bool Object::has_intact_text(const Object& type) const {
    const Object file(H5Iget_file_id(id_)), properties(H5Fget_create_plist(file.id_));
    std::size_t address_bytes = 0, length_bytes = 0;
    hsize_t user_block = 0;
    check(H5Pget_sizes(properties.id_, &address_bytes, &length_bytes));
    check(H5Pget_userblock(properties.id_, &user_block));
    if (address_bytes != sizeof(std::uint64_t) || length_bytes != address_bytes || user_block > 0)
        return true;  // not ours

    const Object bytes(H5Tcreate(H5T_OPAQUE, sizeof(HeapReference)));
    [[maybe_unused]] static const herr_t registered =
        check(H5Tregister(H5T_PERS_SOFT, "heap reference", type.id_, bytes.id_, keep_reference));
    HeapReference reference{};
    check(H5Aread(id_, bytes.id_, &reference));
    std::ifstream stream(text_from([&](char* name, std::size_t size) { return H5Fget_name(id_, name, size); }),
                         std::ios::binary);
    return is_intact(stream, reference);
}

std::string Object::text_attribute(const char* name) const {
    const LibraryLock lock;
    const Object attribute(H5Aopen(id_, name, H5P_DEFAULT));
    const Object type(H5Aget_type(attribute.id_)), space(H5Aget_space(attribute.id_));
    if (H5Tget_class(type.id_) != H5T_STRING || H5Sget_simple_extent_npoints(space.id_) != 1)
        throw make_error("{} is not a text", name);
    if (H5Tis_variable_str(type.id_) <= 0) {
        std::string padded(H5Tget_size(type.id_), '\0');
        check(H5Aread(attribute.id_, type.id_, padded.data()));
        return padded.substr(0, padded.find('\0'));
    }
    if (!attribute.has_intact_text(type)) throw make_error("the text of {} is damaged", name);
    char* text = nullptr;
    check(H5Aread(attribute.id_, type.id_, static_cast<void*>(&text)));
    const std::unique_ptr<char, decltype(&H5free_memory)> owned(text, H5free_memory);
    return text != nullptr ? text : "";
}

std::vector<double> Object::attribute(const char* name, std::size_t count) const {
    const LibraryLock lock;
    const Object attribute(H5Aopen(id_, name, H5P_DEFAULT)), space(H5Aget_space(attribute.id_));
    std::vector<double> values(check(H5Sget_simple_extent_npoints(space.id_)));
    if (values.size() != count) throw make_error("{} has {} numbers, and should have {}", name, values.size(), count);
    check(H5Aread(attribute.id_, H5T_NATIVE_DOUBLE, values.data()));
    return values;
}

void Object::store_attribute(const char* name, std::int64_t type, const Shape& shape, const void* values) const {
    const Object attribute(H5Acreate2(id_, name, type, space_of(shape).id_, H5P_DEFAULT, H5P_DEFAULT));
    if (elements_in(shape) > 0) check(H5Awrite(attribute.id_, type, values));
}

template <class T>
void Object::set_number(const char* name, T value) const {
    const LibraryLock lock;
    store_attribute(name, type_of<T>(), {}, &value);
}

template <class T>
void Object::set_numbers(const char* name, const std::vector<T>& values) const {
    const LibraryLock lock;
    store_attribute(name, type_of<T>(), {values.size()}, values.data());
}

void Object::set_ascii(const char* name, const std::string& text) const { set_padded_texts(name, {}, {&text, 1}); }

void Object::set_ascii(const char* name, const std::vector<std::string>& texts) const {
    set_padded_texts(name, {texts.size()}, texts);
}

void Object::set_padded_texts(const char* name, const Shape& shape, std::span<const std::string> texts) const {
    const LibraryLock lock;
    std::size_t length = 1;
    for (const std::string& text : texts) length = std::max(length, text.size());
    std::string padded;
    for (const std::string& text : texts) padded.append(text).append(length - text.size(), '\0');
    const Object type(H5Tcopy(H5T_C_S1));
    check(H5Tset_size(type.id_, length));
    check(H5Tset_strpad(type.id_, H5T_STR_NULLPAD));
    store_attribute(name, type.id_, shape, padded.data());
}

void Object::set_attribute(const char* name, const std::string& text) const { set_texts(name, {}, {&text, 1}); }

void Object::set_attribute(const char* name, const std::vector<std::string>& texts) const {
    set_texts(name, {texts.size()}, texts);
}

void Object::set_texts(const char* name, const Shape& shape, std::span<const std::string> texts) const {
    const LibraryLock lock;
    const Object type(H5Tcopy(H5T_C_S1));
    check(H5Tset_size(type.id_, H5T_VARIABLE));
    check(H5Tset_cset(type.id_, H5T_CSET_UTF8));
    std::vector<const char*> pointers;
    for (const std::string& text : texts) pointers.push_back(text.c_str());
    store_attribute(name, type.id_, shape, static_cast<const void*>(pointers.data()));
}

bool has_signature(const std::filesystem::path& path) {
    constexpr std::string_view signature = "\x89HDF\r\n\x1a\n";
    std::string start(signature.size(), '\0');
    return std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start)) && start == signature;
}

bool is_file_that(const std::filesystem::path& path, bool (*test)(const Object& file)) {
    try {
        return test(Object::open_file(path));
    } catch (const Error&) {
        return false;
    }
}

#define TRINE_ELEMENT_TYPE(T)                                                          \
    template Object Object::create_dataset<T>(const std::string&, const Shape&) const; \
    template void Object::write(const std::vector<T>&, std::size_t) const;             \
    template std::vector<T> Object::read() const;                                      \
    template std::vector<T> Object::read_rows(std::size_t, std::size_t) const;         \
    template void Object::set_number(const char*, T) const;                            \
    template void Object::set_numbers(const char*, const std::vector<T>&) const;

TRINE_ELEMENT_TYPE(float)
TRINE_ELEMENT_TYPE(double)
TRINE_ELEMENT_TYPE(std::int64_t)
TRINE_ELEMENT_TYPE(std::int32_t)
TRINE_ELEMENT_TYPE(std::uint64_t)
TRINE_ELEMENT_TYPE(std::uint32_t)
TRINE_ELEMENT_TYPE(std::uint8_t)

}  // namespace trine::hdf5
