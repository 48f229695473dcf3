#include "physics/device_fields.h"

#include <bit>
#include <climits>

#include "foundation/assert.h"

namespace trine::physics {
namespace {

/// The words of a field's memory, from its values.
std::vector<float> words_of(ModelField field, std::span<const float> values) {
    std::vector<float> words(values.begin(), values.end());
    if (field_info(field).type == ElementType::int32)
        std::ranges::transform(words, words.begin(), [](float x) { return std::bit_cast<float>(int(x)); });
    return words;
}

void require_indexable(ModelField field, int size, int copies) {
    if (std::int64_t(size) * copies > INT_MAX) {
        throw make_error("out of memory: {} copies of {} are more than kernels can index", copies,
                         field_info(field).name);
    }
}

}  // namespace

DeviceFields::DeviceFields(const Model& model, int worlds, Queue& queue) : queue_(queue), worlds_(worlds) {
    std::vector<float> words;
    for (std::size_t i = 0; i < slots_.size(); ++i) {
        if (model.disabled_fields[i]) words.resize(std::max(words.size(), model.fields[i].size()));
    }
    for (std::size_t i = 0; i < slots_.size(); ++i) {
        slots_[i] = {.size = size_of(model.fields[i]),
                     .is_disabled = model.disabled_fields[i],
                     .buffer = &shared_,
                     .first = words.size()};
        std::ranges::copy(words_of(ModelField(i), model.fields[i]), std::back_inserter(words));
    }
    shared_ = queue.upload(words);
    for (Slot& each : slots_) each.address = shared_.ptr().at + each.first;
}

kernel::ModelFields DeviceFields::view() const {
    kernel::ModelFields fields{};
    const auto bind = [&]<class T>(ModelField field, kernel::Ptr<const T>& pointer, int& stride) {
        const Slot& own = slot(field);
        pointer = {static_cast<const T*>(own.is_disabled ? shared_.ptr().at : own.address)};
        stride = own.copies > 1 && !own.is_disabled ? own.size : 0;
    };
#define BIND_MODEL_FIELD(name, ...) bind(ModelField::name, fields.name, fields.strides.name);
    TRINE_MODEL_FIELDS(BIND_MODEL_FIELD)
#undef BIND_MODEL_FIELD
    return fields;
}

void DeviceFields::vary(ModelField field) {
    Slot& own = slot(field);
    if (own.copies == worlds_) return;
    if (own.is_exposed) {
        throw input_error(
            "the one copy of {} that all worlds share has been given out, so they cannot now have one each",
            field_info(field).name);
    }
    require_indexable(field, own.size, worlds_);
    const std::vector<float> values = read(field);
    own.own = {queue_.device(), std::size_t(own.size) * worlds_};
    own.buffer = &own.own;
    own.first = 0;
    own.address = own.own.ptr().at;
    own.copies = worlds_;
    write(field, values);
}

void DeviceFields::use_memory(ModelField field, void* address, int copies) {
    Slot& own = slot(field);
    require_indexable(field, own.size, copies);
    own.address = address;
    own.copies = copies;
    own.buffer = nullptr;
    own.is_exposed = true;
}

Buffer<float>& DeviceFields::buffer_of(ModelField field) const {
    if (slot(field).buffer == nullptr) throw input_error("{} is in the caller's own memory", field_info(field).name);
    return *slot(field).buffer;
}

std::vector<float> DeviceFields::read(ModelField field) const {
    std::vector<float> values(std::size_t(size(field)) * copies(field));
    queue_.download(values, buffer_of(field), slot(field).first);
    if (field_info(field).type == ElementType::int32)
        std::ranges::transform(values, values.begin(), [](float word) { return float(std::bit_cast<int>(word)); });
    return values;
}

void DeviceFields::write(ModelField field, std::span<const float> values) {
    const std::size_t total = std::size_t(size(field)) * copies(field);
    TRINE_ASSERT(values.size() == total || std::ssize(values) == size(field));
    std::vector<float> words = words_of(field, values);
    words.resize(total);
    for (std::size_t i = values.size(); i < total; ++i) words[i] = words[i - values.size()];
    queue_.upload(buffer_of(field), words, slot(field).first);
    slot(field).is_written = true;
}

}  // namespace trine::physics
