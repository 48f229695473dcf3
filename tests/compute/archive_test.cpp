#include "compute/archive.h"

#include <numeric>

#include "tests/support/backends.h"

namespace trine::test {
namespace {

using ::testing::ElementsAre;

/// What was saved, in memory. It is handed back three items at a time.
class Shelf final : public Archive::Source {
public:
    Shelf(Archive& saved, Queue& queue) {
        for (const Archive::Array& array : saved.take_arrays()) {
            std::vector<std::byte>& bytes = arrays_[array.name];
            bytes.resize(array.items * array.item_bytes);
            array.read(queue, bytes, 0);
        }
    }

    [[nodiscard]] bool has(const std::string& name) const override { return arrays_.contains(name); }
    [[nodiscard]] std::size_t bytes_of(const std::string& name) const override { return arrays_.at(name).size(); }

    void read(const std::string& name, std::size_t item_bytes, const Take& take) const override {
        const std::span all(arrays_.at(name));
        for (std::size_t at = 0; at < all.size(); at += 3 * item_bytes)
            take(all.subspan(at, std::min(3 * item_bytes, all.size() - at)), at / item_bytes);
    }

private:
    std::map<std::string, std::vector<std::byte>> arrays_;
};

std::vector<int> counting(std::size_t size) {
    std::vector<int> values(size);
    std::iota(values.begin(), values.end(), 0);
    return values;
}

using Archives = OnBackend;
ON_EVERY_BACKEND(Archives);

TEST_P(Archives, HoldWhatWasSavedWhileTheStateGoesOn) {
    Buffer<int> buffer = queue->upload(counting(8));
    std::vector<double> list{1.5, 2.5};
    const auto serialise = [&](Archive& archive) {
        archive.within("state", [&] { archive.serialise("buffer", buffer); });
        archive.serialise("list", list);
    };
    Archive saving(*queue);
    serialise(saving);
    queue->zero(buffer);
    list.clear();
    queue->finish();
    EXPECT_FALSE(saving.borrows());

    const Shelf shelf(saving, *device->make_queue());
    Archive restoring(*queue, shelf);
    serialise(restoring);
    EXPECT_EQ(queue->download(buffer), counting(8));
    EXPECT_THAT(list, ElementsAre(1.5, 2.5));

    buffer = {*device, 9};
    EXPECT_THAT([&] { serialise(restoring); }, throws<Error>("/state/buffer has 32 bytes, and should have 36"));
}

TEST_P(Archives, GiveARankItsOwnThings) {
    Buffer<int> all = queue->upload(counting(20)), own(*device, 10);
    Archive saving(*queue);
    saving.serialise("pairs", all);
    queue->finish();
    const Shelf shelf(saving, *queue);
    Archive restoring(*queue, shelf);
    restoring.among_ranks(10, {{1, 3}, {5, 1}, {9, 1}}, [&] { restoring.serialise("pairs", own); });
    EXPECT_THAT(queue->download(own), ElementsAre(2, 3, 4, 5, 6, 7, 10, 11, 18, 19));
}

TEST(Archive, BorrowsWhatTheDeviceHasNoRoomToCopy) {
    const std::unique_ptr<Queue> queue = open_queue({.backend = Backend::cpu});
    Buffer<int> buffer = queue->upload(counting(1 << 20));
    std::vector<Buffer<int>> ballast;  // never touched, so it takes no real memory
    for (std::size_t size = std::size_t{1} << 28; size >= buffer.size();) {
        try {
            ballast.emplace_back(queue->device(), size);
        } catch (const Error&) {
            size /= 2;
        }
    }
    Archive saving(*queue);
    saving.serialise("buffer", buffer);
    EXPECT_TRUE(saving.borrows());

    const Shelf shelf(saving, *queue);
    queue->zero(buffer);
    Archive(*queue, shelf).serialise("buffer", buffer);
    EXPECT_TRUE(queue->download(buffer) == counting(1 << 20));
}

}  // namespace
}  // namespace trine::test
