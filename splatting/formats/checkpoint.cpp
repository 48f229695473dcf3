#include "splatting/formats/checkpoint.h"

#include <fmt/ranges.h>

#include <cmath>

#include "splatting/formats/input_file.h"

namespace trine::splatting {
namespace {

constexpr std::string_view pickle_name = "data.pkl";

std::filesystem::path zipped(const std::filesystem::path& path) {
    constexpr std::size_t opening_size = 256;
    const InputFile file(path);
    const Bytes opening = file.read(0, std::min(file.size(), opening_size));
    refuse_lfs_pointer(opening);
    if (as_text(opening).starts_with("PK")) return path;
    throw input_error("not a checkpoint of PyTorch 1.6 or newer, which is a ZIP archive; it begins with {}",
                      excerpt(as_text(opening)));
}

void check_shape(const std::string& name, const std::vector<std::size_t>& given,
                 const std::vector<std::size_t>& wanted) {
    if (std::ranges::equal(given, wanted, [](std::size_t a, std::size_t b) { return a > 0 && (a == b || b == 0); }))
        return;
    std::vector<std::string> sizes;
    for (const std::size_t size : wanted) sizes.push_back(size == 0 ? "any" : std::to_string(size));
    throw input_error("{} has the shape [{}], where [{}] is needed", name, fmt::join(given, ", "),
                      fmt::join(sizes, ", "));
}

/// Sizes and strides have 31 bits, so doubles tell well enough whether they reach too far.
bool fits(const TensorLayout& layout, std::size_t stored) {
    double count = 1, last = double(layout.offset);
    for (std::size_t axis = 0; axis < layout.shape.size(); ++axis) {
        count *= double(layout.shape[axis]);
        last += double(layout.shape[axis] - 1) * double(layout.strides[axis]);
    }
    return count <= double(stored) && last < double(stored);
}

}  // namespace

Checkpoint::Checkpoint(const std::filesystem::path& path) : archive_(zipped(path)) {
    const std::vector<std::string> names = archive_.names();
    const auto pickle =
        std::ranges::find_if(names, [](const std::string& name) { return name.ends_with(pickle_name); });
    if (pickle == names.end()) throw input_error("a ZIP archive without {} is no checkpoint", pickle_name);
    folder_ = pickle->substr(0, pickle->size() - pickle_name.size());
    if (std::ranges::count(names, folder_ + "byteorder") > 0 &&
        as_text(archive_.read(folder_ + "byteorder")) != "little")
        throw input_error("its floats are big-endian; save it again on a little-endian machine");
    layouts_ = unpickle_tensors(archive_.read(*pickle));
}

Tensor Checkpoint::read(const std::string& name, const std::vector<std::size_t>& shape) {
    if (!has(name)) throw input_error("it has no tensor {}", name);
    const TensorLayout& layout = layouts_[name];
    check_shape(name, layout.shape, shape);
    const Bytes storage = archive_.read(folder_ + "data/" + layout.storage);
    if (!fits(layout, storage.size() / sizeof(float))) throw input_error("{} reaches beyond its storage", name);

    std::size_t count = 1;
    for (const std::size_t size : layout.shape) count *= size;
    Tensor tensor{layout.shape, std::vector<float>(count)};
    for (std::size_t i = 0; i < count; ++i) {
        std::size_t at = layout.offset;
        for (std::size_t axis = layout.shape.size(), rest = i; axis-- > 0; rest /= layout.shape[axis])
            at += rest % layout.shape[axis] * layout.strides[axis];
        tensor.values[i] = load<float>(storage.data(), at);
        if (!std::isfinite(tensor.values[i])) throw input_error("{} has a value that is not finite", name);
    }
    return tensor;
}

}  // namespace trine::splatting
