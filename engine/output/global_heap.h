// HDF5 keeps a variable-length string in a collection of its global heap, which has no checksum. If a collection is
// damaged, HDF5 1.10 can loop for ever or overrun a buffer, so it is checked before the library reads it.
#pragma once

#include <cstdint>
#include <istream>

namespace trine::hdf5 {

/// A variable-length string as an attribute stores it, in a file whose addresses and lengths have 8 bytes.
struct [[gnu::packed]] HeapReference {
    std::uint32_t length;
    std::uint64_t collection;  ///< its address; zero for a null string
    std::uint32_t index;
};

/// Whether the collection's objects follow each other to its end, and the string is one of them.
bool is_intact(std::istream& file, HeapReference string);

}  // namespace trine::hdf5
