// The model fields in device memory. A field has one copy that all worlds share, until it is given one for each.
#pragma once

#include "compute/queue.h"
#include "physics/model.h"
#include "physics/tables/model_fields.h"

namespace trine::physics {

class DeviceFields {
public:
    /// The queue must outlive the fields.
    DeviceFields(const Model& model, int worlds, Queue& queue);
    DeviceFields(const DeviceFields&) = delete;
    DeviceFields& operator=(const DeviceFields&) = delete;

    /// For kernels. It changes when a field moves.
    [[nodiscard]] kernel::ModelFields view() const;
    [[nodiscard]] int size(ModelField field) const { return slot(field).size; }
    /// 1, or the number of worlds.
    [[nodiscard]] int copies(ModelField field) const { return slot(field).copies; }
    [[nodiscard]] void* address(ModelField field) const { return slot(field).address; }
    /// Whether the user may write the field's memory at any time.
    [[nodiscard]] bool is_exposed(ModelField field) const { return slot(field).is_exposed; }

    /// Whether the field may have other values than the model's own.
    [[nodiscard]] bool is_changed(ModelField field) const { return slot(field).is_written || is_exposed(field); }

    /// Gives each world a copy of the present values. Throws InputError if the one copy is exposed.
    void vary(ModelField field);
    void expose(ModelField field) { slot(field).is_exposed = true; }
    /// From now on the field is the caller's memory on the device, which holds that many copies.
    void use_memory(ModelField field, void* address, int copies);

    // These convert integers to and from floats, and throw InputError for a field in the caller's memory.
    [[nodiscard]] std::vector<float> read(ModelField field) const;
    /// One copy's values, which then serve every copy; or those of each copy.
    void write(ModelField field, std::span<const float> values);

private:
    struct Slot {
        void* address = nullptr;
        int size = 0, copies = 1;
        bool is_exposed = false, is_written = false, is_disabled = false;
        Buffer<float>* buffer = nullptr;  ///< null for the caller's memory
        std::size_t first = 0;            ///< in the buffer
        Buffer<float> own;                ///< once each world has a copy
    };

    [[nodiscard]] const Slot& slot(ModelField field) const { return slots_.at(std::size_t(field)); }
    Slot& slot(ModelField field) { return slots_.at(std::size_t(field)); }
    [[nodiscard]] Buffer<float>& buffer_of(ModelField field) const;

    Queue& queue_;
    int worlds_;
    Buffer<float> shared_;  // zeros for the disabled fields, and then one copy of each field
    std::array<Slot, model_fields.size()> slots_;
};

}  // namespace trine::physics
