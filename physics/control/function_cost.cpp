#include "physics/control/function_cost.h"

#include <mutex>

namespace trine {

/// Copies of a planner's arrays, which its next iteration overwrites.
struct detail::TrajectoryArrays {
    struct Array {
        Buffer<float> on_device;
        std::vector<float> on_host;  ///< empty until it is asked for
        std::size_t size = 0;

        void copy(const Buffer<float>& from, std::size_t values, Queue& writer) {
            if (on_device.size() < std::max<std::size_t>(from.size(), 1))
                on_device = {writer.device(), std::max<std::size_t>(from.size(), 1)};
            writer.copy(on_device, from);
            on_host.clear();
            size = values;
        }
    };

    explicit TrajectoryArrays(Device& device) : queue(device.make_queue()) {}

    std::span<const float> show(Array& array, Location location) {
        const Backend backend = queue->device().info().backend;
        if (location == Location::device && backend == Backend::vulkan)
            throw InputError("Vulkan's memory cannot be shared; take the trajectories on the host");
        if (location == Location::device || backend == Backend::cpu) return {array.on_device.ptr().at, array.size};
        const std::scoped_lock lock(mutex);
        if (array.on_host.size() != array.size) {
            array.on_host.resize(array.size);
            queue->download(array.on_host, array.on_device);
        }
        return array.on_host;
    }

    std::unique_ptr<Queue> queue;
    std::mutex mutex;
    Array states, ctrl, sensors;
};

std::span<const float> Trajectories::states(Location location) const { return arrays->show(arrays->states, location); }
std::span<const float> Trajectories::ctrl(Location location) const { return arrays->show(arrays->ctrl, location); }
std::span<const float> Trajectories::sensors(Location location) const {
    return arrays->show(arrays->sensors, location);
}

namespace physics {

FunctionCost::FunctionCost(CostFunction function, Rollouts& rollouts)
    : function_(std::move(function)), rollouts_(rollouts) {
    if (!function_) throw InputError("the cost's function is empty");
}

void FunctionCost::add(int count, double time) {
    Queue& queue = *rollouts_.queue;
    if (arrays_.use_count() != 1) arrays_ = std::make_shared<detail::TrajectoryArrays>(queue.device());
    const std::size_t rows = std::size_t(count) * rollouts_.steps();
    arrays_->states.copy(rollouts_.states, rows * rollouts_.state_size(), queue);
    arrays_->ctrl.copy(rollouts_.controls, rows * rollouts_.model().ctrl.size(), queue);
    arrays_->sensors.copy(rollouts_.sensors, rows * rollouts_.sensor_count, queue);
    totals_.assign(count, 0);
    if (rollouts_.cost.size() > 0) queue.download(totals_, rollouts_.costs.totals);
    queue.finish();

    costs_.assign(count, std::numeric_limits<float>::quiet_NaN());
    function_({count, rollouts_.steps(), time, rollouts_.model().timestep, rollouts_.device, arrays_}, costs_);
    for (int i = 0; i < count; ++i) totals_[i] += costs_[i];
    queue.upload(rollouts_.costs.totals, totals_);
}

}  // namespace physics
}  // namespace trine
