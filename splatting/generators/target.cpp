#include "splatting/generators/target.h"

#include "splatting/arrays.h"
#include "splatting/checks.h"
#include "splatting/generators/update.h"

TRINE_DECLARE_KERNEL(update_splats, UpdateArgs)

namespace trine {
namespace {

using splatting::Target;

struct Array {
    const char* name;
    std::span<const float> values;
    std::size_t width;
};

/// In the order of their bits in UpdateArgs::given.
std::array<Array, 5> arrays_of(const SplatUpdate& update, int degree) {
    return {{{"means", update.means, 3},
             {"scales", update.scales, 3},
             {"rotations", update.rotations, 4},
             {"opacities", update.opacities, 1},
             {"harmonics", update.harmonics, 3 * splatting::coefficients_of(degree)}}};
}

int degree_of(const SplatUpdate& whole) {
    for (int degree = 0; degree <= Splats::highest_degree; ++degree) {
        if (whole.harmonics.size() == whole.opacities.size() * kernel::sh_values(degree)) return degree;
    }
    throw input_error("harmonics must have 3, 12, 27 or 48 floats for each of the {} opacities, and has {} in all",
                      whole.opacities.size(), whole.harmonics.size());
}

void check_sizes(const SplatUpdate& update, std::size_t count, int degree) {
    for (const auto& [name, values, width] : arrays_of(update, degree)) {
        if (values.size() > INT32_MAX) throw input_error("an update takes at most {} floats of {}", INT32_MAX, name);
        if (values.empty() || values.size() == count * width) continue;
        throw input_error(
            "{} must have {} floats for each of the {} splats, and has {} in all; only an update with all "
            "five arrays may change their number",
            name, width, count, values.size());
    }
}

}  // namespace

std::size_t SplatTarget::size() const { return static_cast<const Target*>(this)->splats().size(); }
int SplatTarget::degree() const { return static_cast<const Target*>(this)->splats().degree(); }

void SplatTarget::fill(const Splats& splats) {
    if (!splats.origin.isZero(0))
        throw input_error("a set is filled only with splats whose origin is zero; transform them to lie near it");
    static_cast<Target*>(this)->fill_means(splats);
}

void SplatTarget::update(const SplatUpdate& arrays) {
    auto& self = static_cast<Target&>(*this);
    if (arrays.on_device && self.queue().device().info().backend != Backend::cuda)
        throw input_error("only the cuda backend takes arrays that are on the device");
    const bool is_whole = std::ranges::none_of(arrays_of(arrays, 0), [](const Array& a) { return a.values.empty(); });
    const std::size_t new_size = is_whole ? arrays.opacities.size() : size();
    const int new_degree = is_whole ? degree_of(arrays) : degree();
    check_sizes(arrays, new_size, new_degree);
    if (is_whole) self.forget_player();
    if (new_size != size() || new_degree != degree())
        self.to_replace().resize(self.queue(), new_size, new_degree, self.splats().drawable().antialiased);
    if (arrays.on_device) self.queue().run_after(arrays.stream);
    self.pack(arrays);
    if (arrays.on_device) self.queue().run_before(arrays.stream);
}

Splats snapshot(const SplatGenerator& generator, double time, const Camera& camera, const DeviceChoice& device) {
    if (!generator) throw input_error("the generator is empty");
    splatting::check_time(time);
    const std::unique_ptr<Queue> queue = open_queue(device);
    Target target(*queue);
    generator(time, camera, target);
    return target.splats().read(*queue);
}

namespace splatting {

void Target::fill_means(const Splats& splats) {
    check(splats);
    forget_player();
    to_replace().write(queue_, splats);
}

kernel::WritableSplats Target::to_change() {
    ++revision_;
    return splats_.writable();
}

DeviceSplats& Target::to_replace() {
    ++revision_;
    ++generation_;
    return splats_;
}

void Target::forget_player() {
    player_.reset();
    model_.reset();
}

void Target::pack(const SplatUpdate& arrays) {
    const std::array<Array, 5> all = arrays_of(arrays, degree());
    std::size_t floats = 0;
    for (const Array& array : all) floats += array.values.size();
    if (floats == 0) return;
    if (!arrays.on_device) make_room(queue_.device(), staged_, floats);

    // Lavapipe loads even in untaken branches, so an array that is not given still needs a valid address.
    kernel::UpdateArgs args{.splats = to_change(), .count = splats_.size(), .degree = degree()};
    const std::array addresses{&args.means, &args.scales, &args.rotations, &args.opacities, &args.harmonics};
    for (std::size_t k = 0, first = 0; k < all.size(); first += all[k++].values.size()) {
        const std::span<const float> values = all[k].values;
        if (!arrays.on_device) queue_.upload(staged_, values, first);
        addresses[k]->at = arrays.on_device ? values.data() : staged_.ptr().at + (values.empty() ? 0 : first);
        args.given |= int(!values.empty()) << k;
    }
    queue_.run("update splats", kernel::update_splats, grid_for(args.count), args);
}

}  // namespace splatting
}  // namespace trine
