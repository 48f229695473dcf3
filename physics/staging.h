// A caller's arrays as a kernel's arguments, wherever they are.
#pragma once

#include "compute/queue.h"
#include "trine/queries.h"

namespace trine::physics {

/// Arrays on the host go through buffers, unless the device is the CPU.
class Staging {
public:
    Staging(Queue& queue, Location location)
        : queue_(queue),
          is_cpu_(queue.device().info().backend == Backend::cpu),
          is_direct_(is_cpu_ || location == Location::device) {
        if (location == Location::device && queue.device().info().backend == Backend::vulkan)
            throw InputError("Vulkan's memory cannot be shared; give arrays on the host");
    }

    /// The kernel sees the elements as `As`.
    template <class As, class T>
    kernel::Ptr<const As> input(std::span<const T> values) {
        return {reinterpret_cast<const As*>(is_direct_ ? values.data() : upload(values).ptr().at)};
    }

    /// Its present values go to the device too, since a kernel may write only some.
    template <class As, class T>
    kernel::Ptr<As> output(std::span<T> values) {
        if (is_direct_) return {reinterpret_cast<As*>(values.data())};
        const Buffer<T>& buffer = upload<T>(values);
        downloads_.emplace_back([this, values, &buffer] { queue_.download(values, buffer); });
        return {reinterpret_cast<As*>(buffer.ptr().at)};
    }

    /// Kernels read whole words, so this gives the word that holds the first byte, and that byte's place in it.
    std::pair<kernel::Ptr<const std::uint32_t>, int> bytes(std::span<const std::uint8_t> values) {
        if (is_direct_ && !is_cpu_) {
            const int offset = int(reinterpret_cast<std::uintptr_t>(values.data()) % sizeof(std::uint32_t));
            return {{reinterpret_cast<const std::uint32_t*>(values.data() - offset)}, offset};
        }
        std::vector<std::uint32_t> words(values.size() / sizeof(std::uint32_t) + 1);
        std::ranges::copy(values, reinterpret_cast<std::uint8_t*>(words.data()));
        return {upload<std::uint32_t>(words).ptr(), 0};
    }

    /// Call it after the launch.
    void finish() {
        for (const auto& download : downloads_) download();
    }

private:
    template <class T>
    const Buffer<T>& upload(std::span<const T> values) {
        auto buffer = std::make_shared<Buffer<T>>(queue_.device(), values.size());
        queue_.upload(*buffer, values);
        buffers_.push_back(buffer);
        return *buffer;
    }

    Queue& queue_;
    bool is_cpu_, is_direct_;
    std::vector<std::shared_ptr<void>> buffers_;
    std::vector<std::function<void()>> downloads_;
};

}  // namespace trine::physics
