// The pickle of a PyTorch state dictionary. Nothing in it is executed: three globals have a meaning, and any other is
// refused by name.
#pragma once

#include <map>
#include <string>

#include "splatting/formats/bytes.h"

namespace trine::splatting {

/// Where a tensor's floats are. None of its numbers is negative.
struct TensorLayout {
    std::string storage;
    std::size_t offset = 0;
    std::vector<std::size_t> shape, strides;
};

/// Throws InputError.
std::map<std::string, TensorLayout> unpickle_tensors(ByteView pickle);

}  // namespace trine::splatting
