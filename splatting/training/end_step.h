// Ends a step, in one team: notes its loss, takes a step of Adam in each of its photos' exposures, and clears the
// totals.
//
// Exposures and the splats' harmonics could both explain a brightness that follows the viewpoint. So photos with
// similar views form a group, and a photo's exposure is its rows less its group's mean. From any place, the splats then
// look as photos from there do, and the exposures keep what differs from photo to photo.
#ifndef TRINE_SPLATTING_TRAINING_END_STEP_H
#define TRINE_SPLATTING_TRAINING_END_STEP_H

#include "splatting/training/adam.h"
#include "splatting/training/loss_totals.h"

BEGIN_KERNEL_TYPES
struct ExposureGroup {
    int index;
    float share;  // of each photo in the group's mean
};
DECLARE_PTR(ExposureGroup, 4)

struct EndStepArgs {
    PTR(int64) totals;                // [view, LOSS_TOTALS]
    CONST_PTR(int) photos;            // [view]
    PTR(vec4) exposures;              // [photo, 3]
    CONST_PTR(ExposureGroup) groups;  // [photo]
    PTR(vec4) group_means;            // [group, 3]
    PTR(vec4) first_moments;
    PTR(vec4) second_moments;
    PTR(vec2) history;  // this step's loss and mean squared error
    AdamStep adam;
    float rate;
    int views, unused;
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
ARGUMENTS(EndStepArgs)

FN float total_of(int view, int total) { return from_fixed_point(args.totals.at[view * LOSS_TOTALS + total]); }
FN float mean_of(int view, int total) { return total_of(view, total) / max(total_of(view, TOTAL_SAMPLES), 1.0f); }

FN void note_loss() {
    float loss = 0.0f, squared_error = 0.0f;
    FOR_RANGE(view, 0, args.views) {
        loss += (1.0f - SSIM_WEIGHT) * mean_of(view, TOTAL_ABSOLUTE) + SSIM_WEIGHT * mean_of(view, TOTAL_DISSIMILARITY);
        squared_error += mean_of(view, TOTAL_SQUARED);
    }
    args.history.at[0] = vec2(loss / float(args.views), squared_error / float(args.views));
}

FN void step_exposure(int view, int channel) {
    int at = 3 * args.photos.at[view] + channel, first = TOTAL_EXPOSURE + 4 * channel;
    vec4 g = vec4(mean_of(view, first), mean_of(view, first + 1), mean_of(view, first + 2), mean_of(view, first + 3));
    vec4 m = args.first_moments.at[at], v = args.second_moments.at[at];
    vec4 change = adam_change(args.adam, vec4(vec3(args.rate), args.rate), g, m, v);
    ExposureGroup group = args.groups.at[args.photos.at[view]];
    args.first_moments.at[at] = m;
    args.second_moments.at[at] = v;
    args.exposures.at[at] = args.exposures.at[at] + change;
    args.group_means.at[3 * group.index + channel] =
        args.group_means.at[3 * group.index + channel] + group.share * change;
}

FN void run() {
    if (lane() == 0) note_loss();
    FOR_LANES(channel, 0, 3) {
        FOR_RANGE(view, 0, args.views) step_exposure(view, channel);
    }
    team_sync();
    FOR_LANES(i, 0, args.views * LOSS_TOTALS) args.totals.at[i] = int64(0);
}
#endif
#endif
