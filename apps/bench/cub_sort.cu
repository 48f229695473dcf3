#include <cub/device/device_radix_sort.cuh>
#include <stdexcept>

#include "apps/bench/cub_sort.h"

namespace trine::bench {

int cub_sort(void* workspace, std::size_t& workspace_bytes, SortHalves keys, SortHalves values, int count) {
    cub::DoubleBuffer<std::uint32_t> both_keys(keys[0], keys[1]), both_values(values[0], values[1]);
    cudaError_t result =
        values[0] == nullptr
            ? cub::DeviceRadixSort::SortKeys(workspace, workspace_bytes, both_keys, count)
            : cub::DeviceRadixSort::SortPairs(workspace, workspace_bytes, both_keys, both_values, count);
    if (result == cudaSuccess) result = cudaStreamSynchronize(nullptr);
    if (result != cudaSuccess) throw std::runtime_error(cudaGetErrorString(result));
    return both_keys.selector;
}

}  // namespace trine::bench
