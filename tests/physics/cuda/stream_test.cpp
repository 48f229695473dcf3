// Working on the caller's CUDA stream.
#include <cuda_runtime_api.h>

#include <future>

#include "tests/physics/control/support.h"

namespace trine::test {
namespace {

/// Holds a stream back until `open` is called, or half a minute has passed.
class Gate {
public:
    explicit Gate(cudaStream_t stream) {
        const auto wait = [](void* gate) { static_cast<Gate*>(gate)->opened_.wait_for(std::chrono::seconds(30)); };
        EXPECT_EQ(cudaLaunchHostFunc(stream, wait, this), cudaSuccess);
    }
    void open() { opening_.set_value(); }

private:
    std::promise<void> opening_;
    std::future<void> opened_ = opening_.get_future();
};

class Streams : public PublicTest {
protected:
    /// The caller's stream writes a speed, Trine steps, and the caller's stream reads the position.
    void expect_ordered(bool borrowed) {
        cudaStream_t stream = nullptr;
        ASSERT_EQ(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
        const Buffer<float> speed = queue->upload(std::vector{2.0f}), position = queue->upload(std::vector{0.0f});
        SimulationOptions own = simulation();
        if (borrowed) own.device.stream = stream;
        {
            Worlds world(model_of(slider_xml), {.simulation = own});
            world.finish();
            Gate gate(stream);
            cudaMemcpyAsync(world.device_data(Field::qvel), speed.ptr().at, sizeof(float), cudaMemcpyDefault, stream);
            if (!borrowed) world.run_after(stream);
            world.step(1000);
            if (!borrowed) world.run_before(stream);
            cudaMemcpyAsync(position.ptr().at, world.device_data(Field::qpos), sizeof(float), cudaMemcpyDefault,
                            stream);
            gate.open();
            ASSERT_EQ(cudaStreamSynchronize(stream), cudaSuccess);
        }
        EXPECT_NEAR(queue->download(position)[0], 100, 0.01);
        EXPECT_EQ(cudaStreamDestroy(stream), cudaSuccess);
    }
};

INSTANTIATE_TEST_SUITE_P(, Streams, ::testing::Values(Backend::cuda), [](const auto&) { return "cuda"; });

TEST_P(Streams, WorkOnTheCallersStreamIsInItsOrder) { expect_ordered(true); }
TEST_P(Streams, OurOwnStreamCanBeOrderedWithTheCallers) { expect_ordered(false); }

}  // namespace
}  // namespace trine::test
