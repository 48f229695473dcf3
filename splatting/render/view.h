// A camera in the frame of one set of splats. Moving a set changes only this, and never the splats.
#ifndef TRINE_SPLATTING_RENDER_VIEW_H
#define TRINE_SPLATTING_RENDER_VIEW_H

#include "compute/dialect/types.h"

BEGIN_KERNEL_TYPES
// A point's offset from the eye, dotted with the three axes, gives fx x, fy y and z, where (x, y, z) is the point in
// the camera's frame. The eye's position is in their w components.
struct ALIGNED View {
    vec4 right, down, forward;
    vec4 look;  // the factors of the set's red, green and blue; and 1 if it is drawn, or else 0
};
DECLARE_PTR(View, 16)
END_KERNEL_TYPES

#endif
