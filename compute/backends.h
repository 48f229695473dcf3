// What each backend folder provides to devices.cpp.
#pragma once

#include "compute/device.h"
#include "foundation/error.h"

namespace trine {

Survey survey_cpu();
Survey survey_cuda();
Survey survey_vulkan();

std::shared_ptr<Device> open_cpu(int threads);
std::shared_ptr<Device> open_cuda(const DeviceInfo& info);
std::shared_ptr<Device> open_vulkan(const DeviceInfo& info);

Error out_of_memory(const DeviceInfo& device, std::size_t bytes);

}  // namespace trine
