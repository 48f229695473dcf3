#include "apps/viewer/ui/notices.h"

#include <algorithm>
#include <cstdio>

namespace trine::viewer {

using ui::px;

void Notices::fail(const std::string& title, const std::string& cause) {
    if (cause != error_) std::fprintf(stderr, "trine: %s\n", cause.c_str());
    title_ = title;
    error_ = cause;
}

void Notices::tell(std::string news) {
    constexpr std::size_t most = 3;
    constexpr std::chrono::seconds stay(5);
    if (latest() == news) news_.pop_back();
    if (news_.size() == most) news_.pop_front();
    news_.emplace_back(std::move(news), std::chrono::steady_clock::now() + stay);
}

void Notices::draw(const ui::Box& over) {
    const float widest = over.width() - px(32);
    if (!error_.empty()) {
        const auto contents = [this] {
            ui::write(title_, ui::red);
            ui::paragraph(error_, ui::text);
            if (ui::button("Dismiss")) dismiss();
        };
        ui::card("error", {over.centre().x, over.top + px(16)}, {0.5f, 0}, std::min(px(620), widest), contents,
                 ui::red);
    }

    while (!news_.empty() && news_.front().second < std::chrono::steady_clock::now()) news_.pop_front();
    if (news_.empty()) return;
    float width = 0;
    for (const auto& one : news_) width = std::max(width, ImGui::CalcTextSize(one.first.c_str()).x + px(36));
    ui::card("news", {over.centre().x, over.bottom - px(16)}, {0.5f, 1}, std::min(width, widest), [this] {
        for (const auto& one : news_) ui::paragraph(one.first, ui::text);
    });
}

}  // namespace trine::viewer
