#include "particles/pic/processes/events.h"

namespace trine::particles {

IonisationEvents::IonisationEvents(Queue& queue, Ranks& ranks)
    : queue_(queue), ranks_(ranks), count_(queue.device(), 1) {}

kernel::EventList IonisationEvents::start(std::int64_t capacity) {
    constexpr std::int64_t least = 1024, most = 1 << 24;
    capacity = std::clamp(capacity, least, most);
    if (capacity > std::ssize(events_)) events_ = {queue_.device(), std::size_t(2 * capacity)};
    queue_.zero(count_);
    return {events_.ptr(), count_.ptr(), int(events_.size())};
}

std::int64_t IonisationEvents::download() {
    const std::int64_t found = queue_.download(count_)[0], listed = std::min(found, std::int64_t(events_.size()));
    downloaded_.resize(downloaded_.size() + listed);
    queue_.download(std::span(downloaded_).last(listed), events_);
    return found - listed;
}

std::vector<kernel::IonisationEvent> IonisationEvents::take() {
    ranks_.all_gather(downloaded_);
    std::ranges::sort(downloaded_, {}, [](const kernel::IonisationEvent& event) {
        return std::tuple(event.parent, event.ordinal, event.cell);
    });
    return std::exchange(downloaded_, {});
}

NewParticle product_of(const kernel::IonisationEvent& event, std::span<const double, 3> u, double weight) {
    return {event.cell, std::to_array(event.fraction), {u[0], u[1], u[2]}, weight};
}

}  // namespace trine::particles
