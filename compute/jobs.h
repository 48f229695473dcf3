// Which devices can do which of Trine's jobs.
#pragma once

#include <array>

#include "compute/device.h"

namespace trine {

enum class Job { physics, rendering, training, plasma, float64_plasma, tokamaks };
inline constexpr std::array all_jobs{Job::physics, Job::rendering,      Job::training,
                                     Job::plasma,  Job::float64_plasma, Job::tokamaks};

std::string_view name_of(Job job);

/// What the job's kernels need and the device does not have, such as "doubles". Empty if it can do the job.
std::string_view lack_for(Job job, const DeviceInfo& device);

/// The choice itself, if its device can do the job. Otherwise what it leaves open is filled in, with a notice that says
/// why. Throws InputError if no device that it allows can do the job.
DeviceChoice choice_for(Job job, DeviceChoice choice);

}  // namespace trine
