// volk's definitions: a pointer for each Vulkan function, filled in at run time, so that programs need no loader.
#include "compute/vulkan/instance.h"

#include <volk.c>  // NOLINT(bugprone-suspicious-include)
