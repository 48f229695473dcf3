// A simulation's state as named arrays. One function names them all, and serves both to save and to restore.
#pragma once

#include "compute/queue.h"

namespace trine {

class Archive {
public:
    enum class Element { int32, uint32, int64, float32, float64 };

    /// It stays as it was saved, while the simulation goes on.
    struct Array {
        std::string name;
        Element element;
        std::size_t items, item_bytes;
        /// Fills `to` with whole items. The queue may be any of the device's, on any thread.
        std::function<void(Queue&, std::span<std::byte> to, std::size_t first_item)> read;
    };

    /// Where saved arrays come from. Both functions throw Error if the array is missing or damaged.
    class Source {
    public:
        using Take = std::function<void(std::span<const std::byte> items, std::size_t first_item)>;

        virtual ~Source() = default;
        [[nodiscard]] virtual std::size_t bytes_of(const std::string& name) const = 0;
        virtual void read(const std::string& name, std::size_t item_bytes, const Take& take) const = 0;
    };

    /// One that saves. Its copies are whole once the queue has finished.
    explicit Archive(Queue& queue) : queue_(queue) {}
    /// One that restores.
    Archive(Queue& queue, const Source& source) : queue_(queue), source_(&source) {}

    [[nodiscard]] bool restores() const { return source_ != nullptr; }
    /// Whether the device had no room for some copy. The simulation must then rest until the arrays have been read.
    [[nodiscard]] bool borrows() const { return borrows_; }
    [[nodiscard]] std::vector<Array> take_arrays() { return std::move(arrays_); }

    /// The names that `keep_parts` gives are within the group.
    void within(std::string_view group, const std::function<void()>& keep_parts) {
        const std::string outer = std::exchange(group_, fmt::format("{}{}/", group_, group));
        keep_parts();
        group_ = outer;
    }

    /// A number.
    template <class T>
    void keep(std::string_view name, T& value) {
        keep_span<T>(name, std::span(&value, 1));
    }

    template <class T>
    void keep(std::string_view name, std::vector<T>& values) {
        keep_as<T>(name, values);
    }

    template <class T>
    void keep(std::string_view name, Buffer<T>& buffer) {
        keep_as<T>(name, buffer, buffer.size());
    }

    /// Items whose bytes, all together, are Stored numbers. The vector takes the size that was saved.
    template <class Stored, class T>
    void keep_as(std::string_view name, std::vector<T>& values) {
        if (restores()) values.resize(source_->bytes_of(path_of(name)) / sizeof(T));
        keep_span<Stored>(name, std::span(values));
    }

    /// The buffer's first `count` items.
    template <class Stored, class T>
    void keep_as(std::string_view name, Buffer<T>& buffer, std::size_t count) {
        if (count == 0) return;
        if (restores()) {
            return restore<T>(
                name, count, [&](std::span<const T> items, std::size_t first) { queue_.upload(buffer, items, first); });
        }
        save<Stored, T>(name, count, [copy = copy_of(buffer)](Queue& queue, std::span<T> to, std::size_t first) {
            queue.download(to, *copy, first);
        });
    }

    /// Restoring needs as many values as were saved.
    template <class Stored, class T>
    void keep_span(std::string_view name, std::span<T> values) {
        if (restores()) {
            return restore<T>(name, values.size(), [&](std::span<const T> items, std::size_t first) {
                std::ranges::copy(items, values.subspan(first).begin());
            });
        }
        save<Stored, T>(name, values.size(),
                        [copy = std::vector(values.begin(), values.end())](Queue&, std::span<T> to, std::size_t first) {
                            std::ranges::copy(std::span(copy).subspan(first, to.size()), to.begin());
                        });
    }

private:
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
    void save(std::string_view name, std::size_t count, Read read) {
        arrays_.push_back({path_of(name), element_of<Stored>(), count, sizeof(T),
                           [kept = std::move(read)](Queue& queue, std::span<std::byte> to, std::size_t first) {
                               kept(queue, {reinterpret_cast<T*>(to.data()), to.size() / sizeof(T)}, first);
                           }});
    }

    template <class T, class Write>
    void restore(std::string_view name, std::size_t count, const Write& write) {
        const std::string path = path_of(name);
        if (const std::size_t bytes = source_->bytes_of(path); bytes != count * sizeof(T))
            throw make_error("/{} has {} bytes, and should have {}", path, bytes, count * sizeof(T));
        source_->read(path, sizeof(T), [&](std::span<const std::byte> items, std::size_t first) {
            write({reinterpret_cast<const T*>(items.data()), items.size() / sizeof(T)}, first);
        });
    }

    Queue& queue_;
    const Source* source_ = nullptr;
    std::string group_;
    std::vector<Array> arrays_;
    bool borrows_ = false;
};

}  // namespace trine
