// A camera as one set of splats sees it: in the set's own frame, so that a placement costs nothing.
#ifndef TRINE_SPLATTING_RENDER_VIEW_H
#define TRINE_SPLATTING_RENDER_VIEW_H

#include "compute/dialect/types.h"

BEGIN_KERNEL_TYPES
// An offset from the eye, dotted with these three, gives fx x, fy y and z. The eye is in their fourth components.
struct ALIGNED View {
    vec4 right, down, forward;
};
DECLARE_PTR(View, 16)
END_KERNEL_TYPES

#endif
