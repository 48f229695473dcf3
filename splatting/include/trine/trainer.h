// Trains Gaussian splats from photographs. docs/training-splats.md has the method.
#pragma once

#include <memory>

#include "trine/dataset.h"
#include "trine/device.h"

namespace trine {

struct TrainingOptions {
    static constexpr int max_splats = 48'000'000, max_batch = 64;

    std::optional<int> steps;   ///< by default, 120 epochs, but from 7,000 to 30,000 photos
    std::optional<int> splats;  ///< how many there are in the end; by default a million, or fewer for a small data set
    int hold_out = 0;           ///< if not 0, one photo in that many is kept back for `evaluate`, from the first
    std::optional<int> batch;   ///< photos in a step; by default one for each MPI rank
    bool exposure = true;       ///< whether each photo's exposure and white balance are learnt too
    std::uint64_t seed = 0;
};

/// Of one step's photos, before that step changed the splats.
struct TrainingSample {
    float loss;
    float psnr;  ///< dB
};

struct PhotoScore {
    std::string name;
    double psnr, ssim;
};

/// One device and seed give the same bits. One thread at a time.
class TRINE_API Trainer {
public:
    /// Allocates all the memory that training needs. Throws InputError if that cannot fit, or for a bad data set.
    explicit Trainer(Dataset dataset, const TrainingOptions& options = {}, const DeviceChoice& device = {});
    Trainer(Trainer&& other) noexcept;
    Trainer& operator=(Trainer&& other) noexcept;
    ~Trainer();

    /// With the backend and the index filled in.
    [[nodiscard]] DeviceChoice device() const;
    /// The steps taken so far, and those of the whole schedule.
    [[nodiscard]] int steps() const;
    [[nodiscard]] int total_steps() const;

    /// Takes that many steps, or as many as are left, and waits for them.
    void step(int count = 1);

    /// In the data set's frame.
    [[nodiscard]] Splats splats();
    /// One for each step so far.
    [[nodiscard]] std::vector<TrainingSample> history();
    /// Compares each held-out photo with its rendering over black, with no correction of exposure.
    [[nodiscard]] std::vector<PhotoScore> evaluate();

private:
    struct Parts;
    std::unique_ptr<Parts> parts_;
};

}  // namespace trine
