#include "engine/output/checkpoint_file.h"

#include <fcntl.h>

#include <deque>
#include <numeric>

#include "engine/output/json.h"
#include "engine/output/provenance.h"

#include "foundation/assert.h"

namespace trine::engine {
namespace {

using Element = Archive::Element;
using Chunk = DownloadPipeline::Chunk;

constexpr const char* checkpoint_format = "trine-checkpoint";
constexpr int checkpoint_version = 2;
constexpr std::size_t chunk_bytes = 8 << 20;

/// Calls `visit` with the byte range of each chunk. A chunk holds whole items.
template <class Visit>
void for_each_chunk(std::size_t bytes, std::size_t item_bytes, const Visit& visit) {
    const std::size_t most = chunk_bytes - chunk_bytes % (2 * item_bytes);
    TRINE_ASSERT(most > 0);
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

class CheckpointWriter {
public:
    CheckpointWriter(const std::filesystem::path& path, const hdf5::Object& file, const DownloadQueues& queues,
                     Ranks& ranks)
        : file_(file), on_disk_(path, O_RDONLY), ranks_(ranks), pipeline_(queues) {}

    void add(Archive::Array array) {
        std::vector<std::size_t> parts{array.items};
        if (array.split) ranks_.gather(parts);
        const std::size_t items = std::reduce(parts.begin(), parts.end()), item_bytes = array.item_bytes;
        if (array.split && items == 0) return;

        Dataset& dataset = datasets_.emplace_back(Dataset{create_dataset(file_, array, items)});
        const auto own = std::make_shared<const Archive::Array>(std::move(array));
        std::size_t part_begins = 0;
        for (int rank = 0; rank < std::ssize(parts); part_begins += parts[rank++] * item_bytes) {
            for_each_chunk(parts[rank] * item_bytes, item_bytes, [&](Range bytes) {
                const Chunk chunk = pipeline_.acquire(bytes.count);
                if (rank > 0) ranks_.receive(rank, chunk);
                store(dataset, chunk, part_begins + bytes.first, rank == 0 ? own : nullptr);
            });
        }
    }

    void finish() {
        pipeline_.drain();
        for (const Dataset& dataset : datasets_) dataset.object.set_number("crc32", dataset.checksum.value());
    }

private:
    struct Dataset {
        hdf5::Object object;
        Checksum checksum;
    };

    /// Downloads the chunk from `source` and writes it. A chunk with no source has come from another rank.
    void store(Dataset& dataset, Chunk chunk, std::size_t first, std::shared_ptr<const Archive::Array> source) {
        const auto checksum = std::make_shared<Checksum>();
        pipeline_.start(
            [this, &dataset, chunk, first, checksum, array = std::move(source)](Queue& queue) {
                if (array) array->read(queue, chunk, first / array->item_bytes);
                checksum->add(chunk);
                dataset.object.write_bytes(chunk, first);
                if (chunk.size() > chunk_bytes / 2) on_disk_.start_sync();
            },
            [&dataset, checksum, chunk] { dataset.checksum.join(*checksum, chunk.size()); });
    }

    const hdf5::Object& file_;
    Descriptor on_disk_;
    Ranks& ranks_;
    std::deque<Dataset> datasets_;
    DownloadPipeline pipeline_;  // declared last, so its threads are joined first
};

}  // namespace

void write_checkpoint(const std::filesystem::path& path, const Json& manifest, std::int64_t step,
                      std::vector<Archive::Array> arrays, const DownloadQueues& queues, Ranks& ranks) {
    hdf5::Object file = hdf5::Object::create_file(path);
    Json own = manifest;
    own.update({{"format", checkpoint_format}, {"format_version", checkpoint_version}});
    write_provenance(file, own);
    file.set_ascii("run", to_ascii(manifest));
    file.set_attribute("step", step);
    {
        CheckpointWriter writer(path, file, queues, ranks);
        for (Archive::Array& array : arrays) writer.add(std::move(array));
        writer.finish();
    }
    file.close();  // after its datasets are closed, or it could not report a failed write
}

void send_checkpoint(std::vector<Archive::Array> arrays, const DownloadQueues& queues, Ranks& ranks) {
    std::erase_if(arrays, [](const Archive::Array& array) { return !array.split; });
    DownloadPipeline pipeline(queues);
    for (Archive::Array& array : arrays) {
        std::vector<std::size_t> own{array.items};
        ranks.gather(own);
        for_each_chunk(array.items * array.item_bytes, array.item_bytes, [&](Range bytes) {
            const Chunk chunk = pipeline.acquire(bytes.count);
            pipeline.start(
                [&array, chunk, bytes](Queue& queue) { array.read(queue, chunk, bytes.first / array.item_bytes); },
                [&ranks, chunk] { ranks.send(0, chunk); });
        });
        pipeline.drain();
        array.read = nullptr;
    }
}

CheckpointFile::CheckpointFile(const std::filesystem::path& path) : file_(open_versioned(path, checkpoint_version)) {
    if (!file_.has_attribute("run") || !file_.has_attribute("step")) throw make_error("it is not a checkpoint");
}

Json CheckpointFile::manifest() const { return Json::parse(file_.text_attribute("run")); }

std::size_t CheckpointFile::bytes_of(const std::string& name) const { return file_.open_dataset(name).bytes(); }

void CheckpointFile::read(const std::string& name, std::size_t item_bytes, const Take& take) const {
    const hdf5::Object dataset = file_.open_dataset(name);
    Checksum checksum;
    std::vector<std::byte> chunk;
    for_each_chunk(dataset.bytes(), item_bytes, [&](Range bytes) {
        chunk.resize(bytes.count);
        dataset.read_bytes(chunk, bytes.first);
        checksum.add(chunk);
        take(chunk, bytes.first / item_bytes);
    });
    if (checksum.value() != dataset.attribute("crc32", 1)[0]) throw make_error("/{} is damaged", name);
}

}  // namespace trine::engine
