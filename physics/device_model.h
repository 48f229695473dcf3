// A model's tables in device memory.
#pragma once

#include "compute/queue.h"
#include "physics/parameters.h"

namespace trine::physics {

class DeviceModel {
public:
    DeviceModel(const Model& model, const Parameters& parameters, int worlds, Queue& queue);

    [[nodiscard]] const kernel::ModelTables& tables() const { return tables_; }

private:
    void upload_fixed(const Model& model, Queue& queue);
    void upload_varied(const Model& model, const VariedTables& varied, Queue& queue);
    void describe(const Model& model);

    template <class T>
    kernel::Ptr<const T> upload(const std::vector<T>& table, Queue& queue);

    kernel::ModelTables tables_{};
    std::vector<std::shared_ptr<void>> buffers_;
};

}  // namespace trine::physics
