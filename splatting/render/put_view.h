// Stores one View on the device. Unlike an upload, a launch does not make the host wait.
#ifndef TRINE_SPLATTING_RENDER_PUT_VIEW_H
#define TRINE_SPLATTING_RENDER_PUT_VIEW_H

#include "splatting/render/view.h"

BEGIN_KERNEL_TYPES
struct PutViewArgs {
    View view;
    PTR(View) views;
    int set, unused;
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
ARGUMENTS(PutViewArgs)

FN void run() {
    if (lane() == 0) args.views.at[args.set] = args.view;
}
#endif
#endif
