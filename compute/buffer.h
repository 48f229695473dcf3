// A typed array in device memory.
#pragma once

#include <algorithm>
#include <limits>
#include <type_traits>

#include "compute/device.h"
#include "compute/dialect/types.h"
#include "foundation/error.h"

namespace trine {

/// Owns `size` uninitialised elements. Work that is queued may outlive it; a recorded sequence may not.
template <class T>
class Buffer {
    static_assert(std::is_trivially_copyable_v<T>);
    static_assert(sizeof(T) % 4 == 0, "kernels address memory in 32-bit words");

public:
    Buffer() = default;
    Buffer(Device& device, std::size_t size) : size_(size) {
        if (size > std::numeric_limits<std::size_t>::max() / 2 / sizeof(T)) {
            throw make_error("out of memory: a buffer of {} elements cannot be addressed", size);
        }
        memory_ = device.allocate(std::max<std::size_t>(size, 1) * sizeof(T));
    }
    Buffer(Device& device, std::size_t size, const ExportedMemory& exported)
        : memory_(device.import_memory(exported, size * sizeof(T))), size_(size) {}

    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] std::size_t bytes() const { return size_ * sizeof(T); }
    [[nodiscard]] Memory& memory() const { return *memory_; }

    /// Makes room for `size` elements. If that takes new memory, the contents are lost.
    void reserve(Device& device, std::size_t size) {
        if (size > size_) *this = {device, size};
    }

    /// For a PTR(T) or CONST_PTR(T) among a kernel's arguments.
    [[nodiscard]] kernel::Ptr<T> ptr() const { return {static_cast<T*>(memory_->address())}; }

private:
    std::unique_ptr<Memory> memory_;
    std::size_t size_ = 0;
};

}  // namespace trine
