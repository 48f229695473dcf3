#include "engine/output/checkpoint_file.h"

#include <numeric>

#include "engine/output/provenance.h"

namespace trine::engine {
namespace {

using Element = Archive::Element;

constexpr const char* checkpoint_format = "trine-checkpoint";
constexpr int checkpoint_version = 1;
constexpr std::size_t piece_bytes = 8 << 20;  // all that the host holds of an array

/// Visits each piece in turn, with its first byte. A piece has whole items.
template <class Visit>
void for_pieces(std::size_t bytes, std::size_t item_bytes, const Visit& visit) {
    std::vector<std::byte> room(std::min(bytes, piece_bytes - piece_bytes % (2 * item_bytes)));
    for (std::size_t first = 0; first < bytes; first += room.size())
        visit(std::span(room).first(std::min(room.size(), bytes - first)), first);
}

hdf5::Object create_dataset(const hdf5::Object& file, const Archive::Array& array, std::size_t items) {
    const auto create = [&]<class T>(T) {
        return file.create_dataset<T>(array.name, {items * array.item_bytes / sizeof(T)});
    };
    switch (array.element) {
        case Element::int32: return create(std::int32_t());
        case Element::uint32: return create(std::uint32_t());
        case Element::int64: return create(std::int64_t());
        case Element::float32: return create(float());
        default: return create(double());
    }
}

void write_array(const hdf5::Object& file, const Archive::Array& array, Queue& queue, Ranks& ranks) {
    std::vector<std::size_t> parts{array.items};
    if (array.split) ranks.gather(parts);
    const std::size_t items = std::reduce(parts.begin(), parts.end());
    if (array.split && items == 0) return;

    const hdf5::Object dataset = create_dataset(file, array, items);
    Digest digest;
    std::size_t written = 0;
    for (int rank = 0; rank < std::ssize(parts); ++rank) {
        for_pieces(parts[rank] * array.item_bytes, array.item_bytes,
                   [&](std::span<std::byte> piece, std::size_t first) {
                       rank == 0 ? array.read(queue, piece, first / array.item_bytes) : ranks.receive(rank, piece);
                       digest.add(piece);
                       dataset.write_bytes(piece, std::exchange(written, written + piece.size()));
                   });
    }
    dataset.set_number("crc32", digest.value());
}

}  // namespace

void write_checkpoint(const std::filesystem::path& path, const Json& manifest, std::int64_t step,
                      std::vector<Archive::Array> arrays, Queue& queue, Ranks& ranks) {
    hdf5::Object file = hdf5::Object::create_file(path);
    Json own = manifest;
    own.update({{"format", checkpoint_format}, {"format_version", checkpoint_version}});
    stamp(file, own);
    file.set_attribute("run", to_text(manifest));
    file.set_attribute("step", step);
    for (Archive::Array& array : arrays) {
        write_array(file, array, queue, ranks);
        array.read = nullptr;
    }
    file.close();
}

void send_checkpoint(std::vector<Archive::Array> arrays, Queue& queue, Ranks& ranks) {
    std::erase_if(arrays, [](const Archive::Array& array) { return !array.split; });
    for (Archive::Array& array : arrays) {
        std::vector<std::size_t> own{array.items};
        ranks.gather(own);
        for_pieces(array.items * array.item_bytes, array.item_bytes,
                   [&](std::span<std::byte> piece, std::size_t first) {
                       array.read(queue, piece, first / array.item_bytes);
                       ranks.send(0, piece);
                   });
        array.read = nullptr;
    }
}

CheckpointFile::CheckpointFile(const std::filesystem::path& path) : file_(open_stamped(path, checkpoint_version)) {
    if (!file_.has_attribute("format") || file_.text_attribute("format") != checkpoint_format)
        throw make_error("it is not a checkpoint");
}

Json CheckpointFile::manifest() const { return Json::parse(file_.text_attribute("run")); }

std::size_t CheckpointFile::bytes_of(const std::string& name) const { return file_.open_dataset(name).bytes(); }

void CheckpointFile::read(const std::string& name, std::size_t item_bytes, const Take& take) const {
    const hdf5::Object dataset = file_.open_dataset(name);
    Digest digest;
    for_pieces(dataset.bytes(), item_bytes, [&](std::span<std::byte> piece, std::size_t first) {
        dataset.read_bytes(piece, first);
        digest.add(piece);
        take(piece, first / item_bytes);
    });
    if (digest.value() != dataset.attribute("crc32", 1)[0]) throw make_error("/{} is damaged", name);
}

}  // namespace trine::engine
