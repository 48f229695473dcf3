// The bar along the top of the window.
#pragma once

#include "apps/viewer/ui/widgets.h"

namespace trine::viewer {

/// A command, with its button and its key.
struct Action {
    std::string label, about;
    int key, modifiers;
    std::function<void()> act;
    bool is_on = false;
};

/// Returns the action that was clicked, if any. The title fills the space between the two groups.
const Action* toolbar(const ui::Box& box, std::span<const Action> left, const std::string& title,
                      std::span<const Action> right);

}  // namespace trine::viewer
