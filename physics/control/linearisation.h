// The derivatives of the next step of some worlds. differences.h has the method.
#pragma once

#include "physics/control/differences.h"
#include "physics/control/terms.h"

namespace trine::physics {

class Linearisation {
public:
    /// Where the results go, on the device. DifferenceArgs has their shapes.
    struct Jacobians {
        kernel::Ptr<float> a, b, errors;
    };

    /// `model` is the one that the worlds were made from. They must outlive it, as must the cost.
    Linearisation(Worlds& worlds, const Model& model, DeviceCost* cost = nullptr);

    /// Queues the work, and changes nothing in the worlds. `eps` is the step in positions.
    void differentiate(const Jacobians& jacobians, float eps);
    /// The perturbed copies of a world that it steps.
    [[nodiscard]] int copies_of_each() const { return copies_per_column_ * columns_; }

private:
    void copy_model_fields();
    void step_copies(int count);

    Worlds& worlds_;
    DeviceCost* cost_;
    int columns_, copies_per_column_, columns_per_launch_;
    Worlds copies_;
    Buffer<float> step_factors_;
    std::optional<CostBuffers> costs_;
};

/// The elements of a state's tangent: 2 nv + na.
inline int tangent_size(const Model& model) { return 2 * model.qvel.size() + model.act.size(); }

}  // namespace trine::physics
