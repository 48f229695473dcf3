// A simulation's state as named arrays. One function names them all, and serves both to save and to restore.
#pragma once

#include "compute/queue.h"
#include "compute/ranks.h"
#include "foundation/assert.h"

namespace trine {

class Archive {
public:
    enum class Element { int32, uint32, int64, float32, float64 };

    /// A snapshot of one array, which stays valid while the simulation goes on.
    struct Array {
        std::string name;
        Element element;
        std::size_t items, item_bytes;
        bool split;  ///< whether the stored array concatenates all ranks' parts, or else is rank 0's
        /// Fills `to` with whole items. The queue may be any of the device's, on any thread.
        std::function<void(Queue&, std::span<std::byte> to, std::size_t first_item)> read;
    };

    /// Where saved arrays come from. bytes_of and read throw Error if the array is missing or damaged.
    class Source {
    public:
        using Take = std::function<void(std::span<const std::byte> items, std::size_t first_item)>;

        virtual ~Source() = default;
        [[nodiscard]] virtual bool has(const std::string& name) const = 0;
        [[nodiscard]] virtual std::size_t bytes_of(const std::string& name) const = 0;
        virtual void read(const std::string& name, std::size_t item_bytes, const Take& take) const = 0;
    };

    /// An archive for saving. Its copies are whole once the queue has finished.
    explicit Archive(Queue& queue) : queue_(queue) {}
    /// An archive for restoring.
    Archive(Queue& queue, const Source& source) : queue_(queue), source_(&source) {}

    [[nodiscard]] bool is_restoring() const { return source_ != nullptr; }
    /// Whether it is restoring from a source that has the array, such as one that only an earlier format has.
    [[nodiscard]] bool has_saved(std::string_view name) const { return is_restoring() && source_->has(path_of(name)); }
    /// Whether the device had no room for some copy. The simulation must then pause until the arrays have been read.
    [[nodiscard]] bool borrows() const { return borrows_; }
    [[nodiscard]] std::vector<Array> take_arrays() { return std::move(arrays_); }

    /// Prefixes the names that `serialise_members` gives with the group's.
    void within(std::string_view group, const std::function<void()>& serialise_members) {
        const std::string outer = std::exchange(group_, fmt::format("{}{}/", group_, group));
        serialise_members();
        group_ = outer;
    }

    /// For distributed state: each rank owns some of `all` entities, such as worlds, and every buffer that
    /// `serialise_members` names has a fixed number of items for each entity. Saving concatenates the ranks' parts.
    /// Restoring takes the entities in `own`, whose ranges ascend.
    void among_ranks(std::size_t all, std::vector<Range> own, const std::function<void()>& serialise_members) {
        TRINE_ASSERT(!share_ && std::ranges::is_sorted(own, {}, &Range::first));
        share_ = Share{all, std::move(own)};
        serialise_members();
        share_.reset();
    }

    /// Every rank has the whole buffer, and its `own` part is up to date. Restoring fills all of it.
    template <class Stored, class T>
    void serialise_part(std::string_view name, Buffer<T>& buffer, Range own) {
        if (buffer.size() == 0) return;
        TRINE_ASSERT(own.end() <= buffer.size());
        is_restoring() ? restore_whole(name, buffer, buffer.size()) : save_part<Stored>(name, buffer, own, true);
    }

    /// While restoring, calls `visit` with each chunk of the array and the index of its first item.
    template <class T, class Visit>
    void read_in_chunks(std::string_view name, std::size_t count, const Visit& visit) {
        const std::string path = path_of(name);
        if (const std::size_t bytes = source_->bytes_of(path); bytes != count * sizeof(T))
            throw make_error("/{} has {} bytes, and should have {}", path, bytes, count * sizeof(T));
        source_->read(path, sizeof(T), [&](std::span<const std::byte> items, std::size_t first) {
            visit(std::span(reinterpret_cast<const T*>(items.data()), items.size() / sizeof(T)), first);
        });
    }

    /// A scalar.
    template <class T>
    void serialise(std::string_view name, T& value) {
        serialise_span<T>(name, std::span(&value, 1));
    }

    template <class T>
    void serialise(std::string_view name, std::vector<T>& values) {
        serialise_as<T>(name, values);
    }

    template <class T>
    void serialise(std::string_view name, Buffer<T>& buffer) {
        serialise_as<T>(name, buffer, buffer.size());
    }

    /// Stores the items' bytes as numbers of type Stored. The vector takes the size that was saved.
    template <class Stored, class T>
    void serialise_as(std::string_view name, std::vector<T>& values) {
        if (is_restoring()) values.resize(source_->bytes_of(path_of(name)) / sizeof(T));
        serialise_span<Stored>(name, std::span(values));
    }

    /// The buffer's first `count` items.
    template <class Stored, class T>
    void serialise_as(std::string_view name, Buffer<T>& buffer, std::size_t count) {
        TRINE_ASSERT(count <= buffer.size());
        if (!is_restoring()) {
            if (count > 0 || share_) save_part<Stored>(name, buffer, {0, count}, share_.has_value());
        } else if (count > 0) {
            share_ ? restore_own(name, buffer, count, *share_) : restore_whole(name, buffer, count);
        }
    }

    /// Restoring needs as many values as were saved.
    template <class Stored, class T>
    void serialise_span(std::string_view name, std::span<T> values) {
        if (is_restoring()) {
            return read_in_chunks<T>(name, values.size(), [&](std::span<const T> items, std::size_t first) {
                std::ranges::copy(items, values.subspan(first).begin());
            });
        }
        save<Stored, T>(name, values.size(), false,
                        [copy = std::vector(values.begin(), values.end())](Queue&, std::span<T> to, std::size_t first) {
                            std::ranges::copy(std::span(copy).subspan(first, to.size()), to.begin());
                        });
    }

private:
    struct Share {
        std::size_t all;
        std::vector<Range> own;
    };

    template <class Stored>
    static constexpr Element element_of() {
        if constexpr (std::is_same_v<Stored, float>) return Element::float32;
        if constexpr (std::is_same_v<Stored, double>) return Element::float64;
        static_assert(std::is_arithmetic_v<Stored> && sizeof(Stored) >= 4);
        return sizeof(Stored) == 8 ? Element::int64 : std::is_signed_v<Stored> ? Element::int32 : Element::uint32;
    }

    [[nodiscard]] std::string path_of(std::string_view name) const { return group_ + std::string(name); }

    template <class T>
    std::shared_ptr<const Buffer<T>> copy_of(const Buffer<T>& buffer) {
        std::shared_ptr<Buffer<T>> copy;
        try {
            copy = std::make_shared<Buffer<T>>(queue_.device(), buffer.size());
        } catch (const Error&) {
            borrows_ = true;
            return {copy, &buffer};
        }
        queue_.copy(*copy, buffer);
        return copy;
    }

    template <class Stored, class T, class Read>
    void save(std::string_view name, std::size_t count, bool split, Read read) {
        arrays_.push_back({path_of(name), element_of<Stored>(), count, sizeof(T), split,
                           [kept = std::move(read)](Queue& queue, std::span<std::byte> to, std::size_t first) {
                               kept(queue, {reinterpret_cast<T*>(to.data()), to.size() / sizeof(T)}, first);
                           }});
    }

    template <class Stored, class T>
    void save_part(std::string_view name, const Buffer<T>& buffer, Range part, bool split) {
        save<Stored, T>(
            name, part.count, split,
            [copy = part.count > 0 ? copy_of(buffer) : nullptr, part](
                Queue& queue, std::span<T> to, std::size_t first) { queue.download(to, *copy, part.first + first); });
    }

    template <class T>
    void restore_whole(std::string_view name, Buffer<T>& buffer, std::size_t count) {
        read_in_chunks<T>(name, count,
                          [&](std::span<const T> items, std::size_t first) { queue_.upload(buffer, items, first); });
    }

    template <class T>
    void restore_own(std::string_view name, Buffer<T>& buffer, std::size_t count, const Share& share) {
        std::span<const Range> next = share.own;
        std::size_t entities = 0;
        for (const Range& range : next) entities += range.count;
        const std::size_t each = count / std::max<std::size_t>(entities, 1);
        std::size_t taken = 0;
        std::vector<T> chosen;
        read_in_chunks<T>(name, share.all * each, [&](std::span<const T> items, std::size_t first) {
            const std::size_t end = first + items.size();
            for (chosen.clear(); !next.empty() && next[0].first * each < end; next = next.subspan(1)) {
                const Range wanted = next[0].times(each);
                chosen.insert(chosen.end(), items.begin() + (std::max(wanted.first, first) - first),
                              items.begin() + (std::min(wanted.end(), end) - first));
                if (wanted.end() > end) break;
            }
            queue_.upload(buffer, chosen, std::exchange(taken, taken + chosen.size()));
        });
    }

    Queue& queue_;
    const Source* source_ = nullptr;
    std::string group_;
    std::optional<Share> share_;
    std::vector<Array> arrays_;
    bool borrows_ = false;
};

}  // namespace trine
