#include "engine/output/checkpoint_file.h"

#include <fcntl.h>

#include <deque>
#include <numeric>

#include "engine/output/provenance.h"

namespace trine::engine {
namespace {

using Element = Archive::Element;
using Piece = Conveyor::Piece;

constexpr const char* checkpoint_format = "trine-checkpoint";
constexpr int checkpoint_version = 1;
constexpr std::size_t piece_bytes = 8 << 20;

/// Visits the range of each piece's bytes in turn. A piece has whole items.
template <class Visit>
void for_pieces(std::size_t bytes, std::size_t item_bytes, const Visit& visit) {
    const std::size_t most = piece_bytes - piece_bytes % (2 * item_bytes);
    for (std::size_t first = 0; first < bytes; first += most) visit(Range{first, std::min(most, bytes - first)});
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

class Writer {
public:
    Writer(const std::filesystem::path& path, const hdf5::Object& file, const Lanes& lanes, Ranks& ranks)
        : file_(file), on_disk_(path, O_RDONLY), ranks_(ranks), conveyor_(lanes) {}

    void add(Archive::Array array) {
        std::vector<std::size_t> parts{array.items};
        if (array.split) ranks_.gather(parts);
        const std::size_t items = std::reduce(parts.begin(), parts.end()), item_bytes = array.item_bytes;
        if (array.split && items == 0) return;

        Dataset& dataset = datasets_.emplace_back(Dataset{create_dataset(file_, array, items)});
        const auto own = std::make_shared<const Archive::Array>(std::move(array));
        std::size_t part_begins = 0;
        for (int rank = 0; rank < std::ssize(parts); part_begins += parts[rank++] * item_bytes) {
            for_pieces(parts[rank] * item_bytes, item_bytes, [&](Range bytes) {
                const Piece piece = conveyor_.take_room(bytes.count);
                if (rank > 0) ranks_.receive(rank, piece);
                store(dataset, piece, part_begins + bytes.first, rank == 0 ? own : nullptr);
            });
        }
    }

    void finish() {
        conveyor_.drain();
        for (const Dataset& dataset : datasets_) dataset.object.set_number("crc32", dataset.digest.value());
    }

private:
    struct Dataset {
        hdf5::Object object;
        Digest digest;
    };

    /// Without a `source`, the piece is full already.
    void store(Dataset& dataset, Piece piece, std::size_t first, std::shared_ptr<const Archive::Array> source) {
        const auto digest = std::make_shared<Digest>();
        conveyor_.start(
            [this, &dataset, piece, first, digest, array = std::move(source)](Queue& queue) {
                if (array) array->read(queue, piece, first / array->item_bytes);
                digest->add(piece);
                dataset.object.write_bytes(piece, first);
                if (piece.size() > piece_bytes / 2) on_disk_.start_sync();
            },
            [&dataset, digest, piece] { dataset.digest.join(*digest, piece.size()); });
    }

    const hdf5::Object& file_;
    Descriptor on_disk_;
    Ranks& ranks_;
    std::deque<Dataset> datasets_;
    Conveyor conveyor_;  // last, so that it is waited for first
};

}  // namespace

void write_checkpoint(const std::filesystem::path& path, const Json& manifest, std::int64_t step,
                      std::vector<Archive::Array> arrays, const Lanes& lanes, Ranks& ranks) {
    hdf5::Object file = hdf5::Object::create_file(path);
    Json own = manifest;
    own.update({{"format", checkpoint_format}, {"format_version", checkpoint_version}});
    stamp(file, own);
    file.set_attribute("run", to_text(manifest));
    file.set_attribute("step", step);
    {
        Writer writer(path, file, lanes, ranks);
        for (Archive::Array& array : arrays) writer.add(std::move(array));
        writer.finish();
    }
    file.close();  // after its datasets, or it could not report a failure
}

void send_checkpoint(std::vector<Archive::Array> arrays, const Lanes& lanes, Ranks& ranks) {
    std::erase_if(arrays, [](const Archive::Array& array) { return !array.split; });
    Conveyor conveyor(lanes);
    for (Archive::Array& array : arrays) {
        std::vector<std::size_t> own{array.items};
        ranks.gather(own);
        for_pieces(array.items * array.item_bytes, array.item_bytes, [&](Range bytes) {
            const Piece piece = conveyor.take_room(bytes.count);
            conveyor.start(
                [&array, piece, bytes](Queue& queue) { array.read(queue, piece, bytes.first / array.item_bytes); },
                [&ranks, piece] { ranks.send(0, piece); });
        });
        conveyor.drain();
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
    std::vector<std::byte> piece;
    for_pieces(dataset.bytes(), item_bytes, [&](Range bytes) {
        piece.resize(bytes.count);
        dataset.read_bytes(piece, bytes.first);
        digest.add(piece);
        take(piece, bytes.first / item_bytes);
    });
    if (digest.value() != dataset.attribute("crc32", 1)[0]) throw make_error("/{} is damaged", name);
}

}  // namespace trine::engine
