#include "particles/pic/device_arrays.h"

#include <bit>
#include <cstring>

namespace trine::particles {

void RealArray::write(Queue& queue, std::span<const double> values, std::size_t first) {
    if (values.empty()) return;
    std::vector<kernel::real> words(values.size() * words_per_real_);
    if (words_per_real_ == 2) {
        std::memcpy(words.data(), values.data(), values.size_bytes());
    } else {
        std::ranges::transform(values, words.begin(), [](double x) { return std::bit_cast<kernel::real>(float(x)); });
    }
    queue.upload(words_, words, first * words_per_real_);
}

std::vector<double> RealArray::read(Queue& queue, std::size_t count, std::size_t first) const {
    if (count == 0) return {};
    std::vector<kernel::real> words(count * words_per_real_);
    queue.download(words, words_, first * words_per_real_);
    std::vector<double> values(count);
    if (words_per_real_ == 2) {
        std::memcpy(values.data(), words.data(), count * sizeof(double));
    } else {
        std::ranges::transform(words, values.begin(), [](kernel::real word) { return std::bit_cast<float>(word); });
    }
    return values;
}

void RealArray::serialise(Archive& archive, std::string_view name, std::size_t count) {
    const std::size_t words = std::min(count, size()) * words_per_real_;
    words_per_real_ == 2 ? archive.serialise_as<double>(name, words_, words)
                         : archive.serialise_as<float>(name, words_, words);
}

void RealArray::serialise_part(Archive& archive, std::string_view name, Range own) {
    words_per_real_ == 2 ? archive.serialise_part<double>(name, words_, own.times(2))
                         : archive.serialise_part<float>(name, words_, own);
}

}  // namespace trine::particles
