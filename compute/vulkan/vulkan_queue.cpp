// Work gathers in one batch while the device runs another. It is submitted when the host starts it or waits, or when
// the pacer predicts that more would make it too long.
#include <array>
#include <cstring>

#include "compute/vulkan/commands.h"
#include "foundation/rounding.h"

namespace trine::vulkan {
namespace {

constexpr std::size_t staging_bytes = 8 << 20;
constexpr int max_pending_commands = 1024;
constexpr std::uint32_t groups_per_row = 32768;  // as in dialect/glsl.h

/// As in dialect/glsl.h. Each kernel ends with a loop of `trips`, and sets `cut_short` if it made fewer.
struct Watchdog {
    int trips = 2;
    int cut_short = 0;
};

VkBuffer buffer_of(const Memory& memory) { return dynamic_cast<const VulkanMemory&>(memory).buffer(); }

class VulkanQueue final : public Queue {
public:
    explicit VulkanQueue(const std::shared_ptr<VulkanDevice>& owner)
        : Queue(owner),
          vulkan_(*owner),
          staging_(owner, staging_bytes, VulkanMemory::Place::host),
          watchdog_(owner, sizeof(Watchdog), VulkanMemory::Place::host),
          large_arguments_(owner, large_argument_bytes, VulkanMemory::Place::device),
          descriptor_pool_(owner->handle()),
          pending_(std::make_unique<Batch>(*owner)),
          running_(std::make_unique<Batch>(*owner)) {
        watchdog() = {};
        create_descriptor_set();
        pacer.emplace();
        for (Batch* batch : {pending_.get(), running_.get()}) batch->work.reserve(max_pending_commands + 1);
    }

    ~VulkanQueue() override {
        if (running_->size > 0) vkWaitForFences(vulkan_.handle(), 1, running_->done.slot(), VK_TRUE, UINT64_MAX);
    }

    void start() override {
        if (recording() || pending_->size == 0) return;
        const int size = std::exchange(pending_->size, 0);  // if they cannot be submitted, they are dropped
        vkCmdWriteTimestamp(pending_->commands.next(Work::host), VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT,
                            pending_->timestamps.get(), 1);
        pending_->commands.end();
        verify(vulkan_.submit(pending_->commands.get(), pending_->done.get()));
        pending_->size = size;
        ++submissions;
        std::swap(pending_, running_);
        wait_for(*pending_);
    }

private:
    void verify(VkResult result) const {
        if (result != VK_SUCCESS) check(result, error_context());
    }

    Watchdog& watchdog() { return *static_cast<Watchdog*>(watchdog_.mapped()); }

    void create_descriptor_set() {
        const std::array<VkDescriptorPoolSize, 2> sizes{
            {{VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1}, {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1}}};
        const VkDescriptorPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                              .maxSets = 1,
                                              .poolSizeCount = sizes.size(),
                                              .pPoolSizes = sizes.data()};
        verify(vkCreateDescriptorPool(vulkan_.handle(), &pool, nullptr, descriptor_pool_.slot()));
        VkDescriptorSetLayout layout = vulkan_.set_layout();
        const VkDescriptorSetAllocateInfo allocate{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr,
                                                   descriptor_pool_.get(), 1, &layout};
        verify(vkAllocateDescriptorSets(vulkan_.handle(), &allocate, &descriptors_));

        for (const Binding binding : {large_arguments_binding, watchdog_binding}) {
            const VulkanMemory& memory = binding == watchdog_binding ? watchdog_ : large_arguments_;
            const VkDescriptorBufferInfo buffer{memory.buffer(), 0, VK_WHOLE_SIZE};
            const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                             .dstSet = descriptors_,
                                             .dstBinding = binding,
                                             .descriptorCount = 1,
                                             .descriptorType = sizes[binding].type,
                                             .pBufferInfo = &buffer};
            vkUpdateDescriptorSets(vulkan_.handle(), 1, &write, 0, nullptr);
        }
    }

    /// Where the next command goes, ordered after all earlier ones.
    VkCommandBuffer next(Work work = Work::other) {
        if (!recording() && pending_->size++ == 0) {
            pending_->kept_memory = std::unique_lock(vulkan_.retired());
            pending_->commands.begin(VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
            vkCmdResetQueryPool(pending_->commands.get(), pending_->timestamps.get(), 0, 2);
            vkCmdWriteTimestamp(pending_->commands.get(), VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT,
                                pending_->timestamps.get(), 0);
        }
        return (recording() ? *sequence_ : pending_->commands).next(work);
    }

    /// Submits the pending batch first, if the work would make it too long.
    void admit(Pacer::Work work) {
        const double seconds = pacer->seconds_for(work);
        if (pending_->size > max_pending_commands || pending_->predicted_seconds + seconds >= pacer->target) start();
        pending_->work.push_back(work);
        pending_->predicted_seconds += seconds;
    }

    void launch(const Launch& work) override {
        const Workgroup group = vulkan_.workgroup_for(*work.image, work.grid.scratch_floats);
        VkPipeline pipeline = vulkan_.pipeline(*work.image, group, work.name);
        if (!recording()) admit(work_of(work.image, work.grid));
        VkPipelineLayout layout = vulkan_.pipeline_layout();

        const auto [bytes, arguments] = std::pair(std::uint32_t(work.arguments.size()), work.arguments.data());
        if (bytes > small_argument_bytes) vkCmdUpdateBuffer(next(), large_arguments_.buffer(), 0, bytes, arguments);
        VkCommandBuffer commands = next(Work::kernel);
        vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
        vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, 1, &descriptors_, 0, nullptr);
        if (bytes <= small_argument_bytes) {
            vkCmdPushConstants(commands, layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, bytes, arguments);
        }

        // Only 65,535 workgroups in a row are guaranteed, so they fill rows and then part of another.
        const std::uint32_t groups = divide_up(work.grid.teams, group.teams);
        const std::uint32_t rows = groups / groups_per_row, rest = groups % groups_per_row;
        if (rows > 0) vkCmdDispatch(commands, groups_per_row, rows, 1);
        if (rest > 0) vkCmdDispatchBase(commands, 0, rows, 0, rest, 1, 1);
    }

    double timed_launch(const Launch& work) override {
        wait();
        launch(work);
        wait();
        return latest_seconds_;
    }

    double seconds_taken(const Batch& batch) const {
        std::array<std::uint64_t, 2> ticks{};
        verify(vkGetQueryPoolResults(vulkan_.handle(), batch.timestamps.get(), 0, 2, sizeof ticks, ticks.data(),
                                     sizeof ticks[0], VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT));
        return 1e-9 * vulkan_.adapter().limits.timestampPeriod * double(ticks[1] - ticks[0]);
    }

    void zero_bytes(Memory& memory, std::size_t bytes) override {
        vkCmdFillBuffer(next(), buffer_of(memory), 0, bytes, 0);
    }

    void copy_bytes(Memory& to, const Memory& from, std::size_t bytes) override {
        const VkBufferCopy region{0, 0, bytes};
        vkCmdCopyBuffer(next(), buffer_of(from), buffer_of(to), 1, &region);
        if (dynamic_cast<const VulkanMemory&>(to).is_imported()) hand_back(buffer_of(to));
    }

    void hand_back(VkBuffer imported) {
        const VkBufferMemoryBarrier release{.sType = VK_STRUCTURE_TYPE_BUFFER_MEMORY_BARRIER,
                                            .srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                                            .srcQueueFamilyIndex = vulkan_.adapter().queue_family,
                                            .dstQueueFamilyIndex = VK_QUEUE_FAMILY_EXTERNAL,
                                            .buffer = imported,
                                            .size = VK_WHOLE_SIZE};
        vkCmdPipelineBarrier(next(), VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, 0, 0,
                             nullptr, 1, &release, 0, nullptr);
    }

    void upload_bytes(Memory& to, std::span<const std::byte> from, std::size_t offset) override {
        for (std::size_t done = 0; done < from.size(); done += staging_bytes) {
            const VkBufferCopy region{0, offset + done, std::min(staging_bytes, from.size() - done)};
            std::memcpy(staging_.mapped(), &from[done], region.size);
            vkCmdCopyBuffer(next(), staging_.buffer(), buffer_of(to), 1, &region);
            wait();
        }
    }

    void download_bytes(std::span<std::byte> to, const Memory& from, std::size_t offset) override {
        for (std::size_t done = 0; done < to.size(); done += staging_bytes) {
            const VkBufferCopy region{offset + done, 0, std::min(staging_bytes, to.size() - done)};
            vkCmdCopyBuffer(next(), buffer_of(from), staging_.buffer(), 1, &region);
            wait();
            std::memcpy(&to[done], staging_.mapped(), region.size);
        }
    }

    void copy_foreign_bytes(Memory& /*to*/, std::span<const std::byte> /*from*/) override {
        throw input_error("Vulkan cannot read another program's memory; use the cuda or cpu backend");
    }

    void wait_for(Batch& batch) {
        if (std::exchange(batch.size, 0) == 0) return;
        verify(vkWaitForFences(vulkan_.handle(), 1, batch.done.slot(), VK_TRUE, UINT64_MAX));
        verify(vkResetFences(vulkan_.handle(), 1, batch.done.slot()));
        batch.kept_memory.unlock();
        if (batch.work.empty()) return;
        latest_seconds_ = seconds_taken(batch);
        pacer->learn(batch.work, latest_seconds_);
        batch.work.clear();
        batch.predicted_seconds = 0;
    }

    void wait() override {
        start();
        wait_for(*running_);
        check_validation();
        if (std::exchange(watchdog().cut_short, 0) != 0) {
            throw make_error(
                "the Vulkan driver cut a kernel's loops short ({}): lavapipe before Mesa 25 allows 65,535 "
                "iterations; use a newer Mesa or the cpu backend",
                error_context());
        }
    }

    void begin_sequence() override {
        sequence_ = std::make_unique<Commands>(vulkan_, VK_COMMAND_BUFFER_LEVEL_SECONDARY);
        sequence_->begin(VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT);
    }

    std::unique_ptr<Sequence> end_sequence() override {
        sequence_->end();
        pacer->forget(static_cast<const Sequence*>(sequence_.get()));
        return std::move(sequence_);
    }

    void launch_sequence(const Sequence& sequence) override {
        admit({&sequence, 1});
        VkCommandBuffer recorded = dynamic_cast<const Commands&>(sequence).get();
        vkCmdExecuteCommands(next(), 1, &recorded);
    }

    VulkanDevice& vulkan_;
    VulkanMemory staging_, watchdog_, large_arguments_;
    Owned<VkDescriptorPool, &vkDestroyDescriptorPool> descriptor_pool_;
    double latest_seconds_ = 0;  // that the last batch to end took
    VkDescriptorSet descriptors_ = VK_NULL_HANDLE;
    std::unique_ptr<Batch> pending_, running_;
    std::unique_ptr<Commands> sequence_;
};

}  // namespace

std::unique_ptr<Queue> VulkanDevice::make_queue() {
    return std::make_unique<VulkanQueue>(std::static_pointer_cast<VulkanDevice>(shared_from_this()));
}

}  // namespace trine::vulkan
