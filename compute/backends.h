// What each backend folder provides to devices.cpp.
#pragma once

#include "compute/device.h"
#include "foundation/error.h"

namespace trine {

Survey survey_cpu();
/// The devices of one backend, or of all, with the one to prefer first.
std::vector<DeviceInfo> ranked_devices(std::optional<Backend> backend);
/// Throws InputError if there is no such device.
DeviceInfo choose_device(const DeviceChoice& choice);

/// The calling thread's, as cudaSetDevice or torch.cuda.set_device chose it.
int current_cuda_device();

Survey survey_cuda();
Survey survey_vulkan();

std::shared_ptr<Device> open_cpu(int threads);
std::shared_ptr<Device> open_cuda(const DeviceInfo& info);
std::shared_ptr<Device> open_vulkan(const DeviceInfo& info);

Error out_of_memory(const DeviceInfo& device, std::size_t bytes);

}  // namespace trine
