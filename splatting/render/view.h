// A camera in the frame of one set of splats. Moving a set changes only this, and never the splats.
#ifndef TRINE_SPLATTING_RENDER_VIEW_H
#define TRINE_SPLATTING_RENDER_VIEW_H

#include "compute/dialect/types.h"

BEGIN_KERNEL_TYPES
// A point's offset from the eye, dotted with these three, gives fx x, fy y and z, where (x, y, z) is the point in the
// camera's frame. The eye's position is in their w components.
struct ALIGNED View {
    vec4 right, down, forward;
};
DECLARE_PTR(View, 16)
END_KERNEL_TYPES

#endif
