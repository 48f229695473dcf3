// Messages in the window.
#pragma once

#include <chrono>
#include <deque>

#include "apps/viewer/ui/widgets.h"

namespace trine::viewer {

class Notices {
public:
    /// Shows an error until it is dismissed, and prints it to standard error too.
    void fail(const std::string& title, const std::string& cause);
    void dismiss() { error_.clear(); }
    [[nodiscard]] const std::string& error() const { return error_; }

    /// Shows a message for a few seconds.
    void tell(std::string news);
    [[nodiscard]] std::string latest() const { return news_.empty() ? "" : news_.back().first; }

    void draw(const ui::Box& over);

private:
    std::string title_, error_;
    std::deque<std::pair<std::string, std::chrono::steady_clock::time_point>> news_;
};

}  // namespace trine::viewer
