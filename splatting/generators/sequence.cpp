// Numbered splat files, played as the frames of an animation.
#include "splatting/formats/notes.h"
#include "splatting/generators/readers.h"
#include "splatting/generators/target.h"
#include "splatting/origin.h"

namespace trine::splatting {
namespace {

using Frames = std::vector<NumberedFile>;

struct Sequence {
    Frames frames;
    Eigen::Vector3d origin;  ///< of the first frame, from which all count
};

/// Reads a frame when it is first shown, and caches frames on the device until they fill a share of its memory. It
/// evicts none, since in a loop an LRU cache would always evict the frame that is needed next.
class SequencePlayer {
public:
    static constexpr std::size_t shares_of_memory = 4;

    SequencePlayer(const Sequence& sequence, Target& target)
        : frames_(sequence.frames),
          origin_(sequence.origin),
          target_(target),
          room_(target.queue().device().info().memory_bytes / shares_of_memory) {}

    void play(double time, const Camera& /*camera*/) {
        const auto frame = std::size_t(std::lround(time * double(frames_.size() - 1)));
        if (played_.is(double(frame), target_)) return;
        Queue& queue = target_.queue();
        if (kept_.contains(frame)) {
            target_.to_replace().copy(queue, kept_.at(frame));
        } else {
            Splats splats = load_splats(frames_[frame].path).splats;
            move_origin(splats, origin_);
            DeviceSplats loaded(queue, splats);
            target_.to_replace().copy(queue, loaded);
            keep(frame, std::move(loaded));
        }
        played_.set(double(frame), target_);
    }

private:
    void keep(std::size_t frame, DeviceSplats splats) {
        if (splats.bytes() > room_) return;
        room_ -= splats.bytes();
        kept_.emplace(frame, std::move(splats));
    }

    const Frames& frames_;
    Eigen::Vector3d origin_;
    Target& target_;
    std::size_t room_;
    std::map<std::size_t, DeviceSplats> kept_;
    LastPlayed played_;
};

}  // namespace

GeneratorFile read_sequence(const Frames& frames) {
    const SplatFile first = load_splats(frames.front().path);
    GeneratorFile file{.generator = generator_of<SequencePlayer>(
                           std::make_shared<const Sequence>(Sequence{frames, first.splats.origin})),
                       .format = "sequence of " + first.format,
                       .count = first.splats.size(),
                       .degree = first.splats.degree,
                       .frames = int(frames.size()),
                       .notes = notes_on(first, frames.front().path.filename())};
    if (const Eigen::Vector3d origin = first.splats.origin; !origin.isZero(0))
        file.notes.push_back(fmt::format("its coordinates count from {},{},{}", origin.x(), origin.y(), origin.z()));
    for (std::size_t i = 1; i < frames.size(); ++i) {
        const std::string name = frames[i].path.filename(), before = frames[i - 1].path.filename();
        const std::uint64_t step = frames[i].number - frames[i - 1].number;
        if (step == 0) throw input_error("{} and {} have the same number", before, name);
        if (step == frames[1].number - frames[0].number) continue;
        file.notes.push_back(
            fmt::format("the numbers are uneven, as from {} to {}; the frames are played evenly", before, name));
        break;
    }
    return file;
}

}  // namespace trine::splatting
