// A model in device memory: its fields, and the kernels' tables.
#pragma once

#include "physics/device_fields.h"
#include "physics/parameters.h"
#include "physics/update/arguments.h"

namespace trine::physics {

class DeviceModel {
public:
    /// The queue must outlive the model.
    DeviceModel(const Model& model, const Parameters& parameters, int worlds, Queue& queue);
    DeviceModel(const DeviceModel&) = delete;
    DeviceModel& operator=(const DeviceModel&) = delete;

    [[nodiscard]] const Model& host() const { return model_; }
    [[nodiscard]] const kernel::ModelTables& tables() const { return tables_; }
    [[nodiscard]] const DeviceFields& fields() const { return fields_; }
    DeviceFields& fields() { return fields_; }

    /// Call it after a field is written, varied or exposed. The tables that depend on it then get as many copies.
    void note_change(ModelField field);
    /// What update/update_tables.h needs: the tables of the exposed fields, and of those changed since the last call.
    /// Nothing if there is none.
    std::optional<kernel::Updates> take_updates();
    /// What update/set_const.h needs.
    [[nodiscard]] kernel::Updates constants() const;

    /// Uploads the triangles that rays hit, unless the device has them. Returns whether the tables changed.
    bool prepare_rays();

private:
    /// One of TRINE_VARIED_TABLES.
    struct VariedTable {
        ModelFieldSet sources;
        int rows = 0;
        int* stride = nullptr;                   ///< in tables_
        std::function<void(int copies)> upload;  ///< from the model's own values
    };

    void upload_fixed();
    void upload_hulls();
    void list_varied_tables();
    void describe();

    template <class T>
    kernel::Ptr<T> upload(const std::vector<T>& table);

    Model model_;
    int worlds_;
    Queue& queue_;
    DeviceFields fields_;
    kernel::ModelTables tables_{};
    kernel::Updates updates_{};
    std::vector<VariedTable> varied_;
    ModelFieldSet exposed_, stale_;
    std::vector<std::shared_ptr<void>> buffers_;  // a replaced table stays, since a recorded launch may read it
};

}  // namespace trine::physics
