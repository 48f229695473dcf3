// How the window is divided.
#pragma once

#include <optional>

#include "apps/viewer/ui/widgets.h"

namespace trine::viewer {

/// A part that is not shown has no area.
struct Layout {
    ui::Box toolbar, scene, plots, side, transport;
};

class LayoutState {
public:
    struct Parts {
        bool toolbar = true, plots = false, side = false, transport = false;
    };

    [[nodiscard]] Layout lay_out(Parts parts) const;
    /// The draggable splitter between the scene and the plots.
    void draw_divider(const ui::Box& plots);

private:
    std::optional<float> plots_height_;  // at a scale of 1, once it has been dragged
};

}  // namespace trine::viewer
