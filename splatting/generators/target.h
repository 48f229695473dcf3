// The implementation of SplatTarget. Trine's own generators reach the device through it.
#pragma once

#include "splatting/render/device_splats.h"
#include "trine/generator.h"

namespace trine::splatting {

class Target final : public SplatTarget {
public:
    explicit Target(Queue& queue) : queue_(queue), splats_(queue) {}

    [[nodiscard]] Queue& queue() const { return queue_; }
    [[nodiscard]] const DeviceSplats& splats() const { return splats_; }

    /// As `fill`, but it ignores the splats' origin.
    void fill_means(const Splats& splats);
    /// For changing the splats' values, or for replacing the splats. Both advance `revision`, and the second also
    /// `generation`, which voids a ranking.
    kernel::WritableSplats to_change();
    DeviceSplats& to_replace();
    [[nodiscard]] std::uint64_t revision() const { return revision_; }
    [[nodiscard]] std::uint64_t generation() const { return generation_; }

    /// A model's state on this device. It is made anew if something else has filled the target since.
    template <class Player, class Model>
    Player& player_of(const std::shared_ptr<const Model>& model) {
        if (model_ != model) {
            forget_player();
            player_ = std::make_shared<Player>(*model, *this);
            model_ = model;
        }
        return *static_cast<Player*>(player_.get());
    }

private:
    friend class trine::SplatTarget;

    void forget_player();
    void pack(const SplatUpdate& arrays);

    Queue& queue_;
    DeviceSplats splats_;
    Buffer<float> staged_;
    std::uint64_t revision_ = 0, generation_ = 0;
    std::shared_ptr<const void> model_;
    std::shared_ptr<void> player_;
};

/// A model is on the host and never changes, so its generator may serve many renderers. Each gets a
/// Player(model, target), whose play(time, camera) has a time from 0 to 1.
template <class Player, class Model>
SplatGenerator generator_of(const std::shared_ptr<const Model>& model) {
    return [model](double time, const Camera& camera, SplatTarget& splats) {
        static_cast<Target&>(splats).player_of<Player>(model).play(std::clamp(time, 0.0, 1.0), camera);
    };
}

/// Tells a player whether the target already holds what it would make.
class LastPlayed {
public:
    [[nodiscard]] bool is(double time, const Target& target) const {
        return time == time_ && target.revision() == revision_;
    }
    void set(double time, const Target& target) { std::tie(time_, revision_) = std::tuple(time, target.revision()); }

private:
    double time_ = NAN;
    std::uint64_t revision_ = 0;
};

}  // namespace trine::splatting
