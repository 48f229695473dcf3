// The panel with the device, the achieved speed, and each kernel's time.
#pragma once

#include "apps/viewer/document.h"

namespace trine::viewer {

class SpeedPanel {
public:
    /// Returns another device, if one was chosen.
    std::optional<DeviceChoice> draw(Document& document, const Gpu& gpu, const ui::Box& over);
    [[nodiscard]] const KernelTimes& times() const { return shown_; }

    bool is_open = false;

private:
    using Clock = std::chrono::steady_clock;

    void gather(Document& document);
    std::optional<DeviceChoice> backend_row(const Document& document);
    void kernel_table() const;

    std::vector<DeviceInfo> devices_;
    bool times_kernels_ = false;
    const Frame* counted_frame_ = nullptr;
    KernelTimes gathered_, shown_;
    Clock::time_point gathered_since_;
};

}  // namespace trine::viewer
