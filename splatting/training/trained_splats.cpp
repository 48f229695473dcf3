#include "splatting/training/trained_splats.h"

#include "splatting/arrays.h"
#include "splatting/formats/encodings.h"
#include "splatting/render/own_frame.h"

namespace trine::splatting {
namespace {

using kernel::CHUNK, kernel::quad_index, kernel::vec4;

/// Its colour is of degree 0.
void store_splat(const Splats& splats, std::size_t i, std::vector<vec4>& quads, int slot) {
    const Eigen::Quaternionf& q = splats.rotations[i];
    const float logit = std::log(splats.opacities[i] / (1 - splats.opacities[i]));
    quads[quad_index(slot, kernel::MEAN_QUAD)] = {to_kernel(splats.means[i]), logit};
    quads[quad_index(slot, kernel::ROTATION_QUAD)] = {q.x(), q.y(), q.z(), q.w()};
    quads[quad_index(slot, kernel::SCALE_QUAD)] = {to_kernel(splats.scales[i].array().log()), 0};
    for (int channel = 0; channel < 3; ++channel)
        quads[quad_index(slot, kernel::SH_QUAD + channel * kernel::CHANNEL_QUADS)].x = splats.harmonics[i][channel];
}

void load_splat(const std::vector<vec4>& quads, int slot, Splats& splats, std::size_t i) {
    const auto quad = [&](int which) { return Eigen::Vector4f(&quads[quad_index(slot, which)].x); };
    splats.means[i] = quad(kernel::MEAN_QUAD).head<3>();
    splats.opacities[i] = sigmoid(quad(kernel::MEAN_QUAD).w());
    splats.rotations[i] = unit(Eigen::Quaternionf(quad(kernel::ROTATION_QUAD)));
    splats.scales[i] = scales_from_logs(quad(kernel::SCALE_QUAD).head<3>());
    for (int n = 0; n < int(splats.coefficients()); ++n) {
        for (int c = 0; c < 3; ++c)
            harmonics_of(splats, i)[n][c] = quad(kernel::SH_QUAD + c * kernel::CHANNEL_QUADS + n / 4)[n % 4];
    }
}

}  // namespace

TrainedSplats::TrainedSplats(Queue& queue, Ranks& ranks, int chunks, const Splats& initial)
    : queue_(queue),
      ranks_(ranks),
      chunks_(chunks),
      own_(ranks.block_of(chunks)),
      quads_(queue.device(), own_.count * CHUNK * kernel::SPLAT_QUADS),
      first_moments_(queue.device(), quads_.size()),
      second_moments_(queue.device(), quads_.size()),
      chunk_sizes_(queue.device(), own_.count) {
    TRINE_ASSERT(initial.degree == 0 && initial.size() <= std::size_t(chunks) * CHUNK);
    std::vector<vec4> quads(quads_.size());
    for (std::size_t i = 0; i < initial.size(); ++i) {
        if (own_.has(i % chunks)) store_splat(initial, i, quads, int((i % chunks - own_.first) * CHUNK + i / chunks));
    }
    queue.upload(quads_, quads);
    queue.zero(first_moments_);
    queue.zero(second_moments_);
    set_count(int(initial.size()));
}

void TrainedSplats::set_count(int count) {
    std::vector<int> sizes;
    for (std::size_t chunk = own_.first; chunk < own_.end(); ++chunk) sizes.push_back(chunk_size(int(chunk), count));
    queue_.upload(chunk_sizes_, sizes);
    count_ = count;
}

kernel::ParameterSet TrainedSplats::parameters(int degree) const {
    return {.quads = quads_.ptr(),
            .chunk_sizes = chunk_sizes_.ptr(),
            .degree = degree,
            .antialiased = 1,
            .slots = int(own_.count) * CHUNK};
}

Splats TrainedSplats::gather() const {
    constexpr float faintest = 1.0f / 255;  // no renderer draws less
    std::vector<vec4> quads = queue_.download(quads_);
    ranks_.gather(quads);
    std::vector<int> slots;
    for (int chunk = 0; chunk < chunks_ && ranks_.is_root(); ++chunk) {
        for (int slot = chunk * CHUNK; slot < chunk * CHUNK + chunk_size(chunk, count_); ++slot) {
            if (sigmoid(quads[quad_index(slot, kernel::MEAN_QUAD)].w) >= faintest) slots.push_back(slot);
        }
    }
    Splats splats = allocate_splats(slots.size(), Splats::highest_degree);
    splats.antialiased = true;
    for_each_index(slots.size(), [&](std::size_t i) { load_splat(quads, slots[i], splats, i); });
    return splats;
}

void TrainedSplats::serialise(Archive& archive) {
    int count = count_;
    archive.serialise("count", count);
    if (count < 1 || count > chunks_ * CHUNK) throw make_error("it has {} splats", count);
    if (archive.is_restoring()) set_count(count);
    archive.among_ranks(chunks_, {own_}, [&] {
        archive.serialise_as<float>("parameters", quads_, quads_.size());
        archive.serialise_as<float>("first_moments", first_moments_, quads_.size());
        archive.serialise_as<float>("second_moments", second_moments_, quads_.size());
    });
}

}  // namespace trine::splatting
