// A compiled MuJoCo model as named arrays. It is all that the importer reads, so anything that can
// fill it can supply a model: our private MuJoCo, a caller's own, or a generator.
#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "compute/dialect/types.h"
#include "foundation/error.h"

namespace trine::physics {

/// Rows of numbers. Integers and flags are held as doubles too, which is exact.
struct Array {
    std::vector<double> values;
    int columns = 1;

    [[nodiscard]] int rows() const { return columns > 0 ? int(values.size() / columns) : 0; }

    double operator()(int row = 0, int column = 0) const { return values.at(std::size_t(row) * columns + column); }
    [[nodiscard]] float real(int row = 0, int column = 0) const { return float((*this)(row, column)); }
    [[nodiscard]] int integer(int row = 0, int column = 0) const { return int(std::int64_t((*this)(row, column))); }
    [[nodiscard]] bool flag(int row = 0) const { return (*this)(row) != 0; }
    [[nodiscard]] kernel::vec3 vector(int row = 0, int first = 0) const {
        return {real(row, first), real(row, first + 1), real(row, first + 2)};
    }

    /// MuJoCo puts the scalar first, and kernels put it last.
    [[nodiscard]] kernel::vec4 quaternion(int row, int first = 0) const {
        return {vector(row, first + 1), real(row, first)};
    }

    [[nodiscard]] std::vector<float> reals(int row) const {
        std::vector<float> result(columns);
        for (int column = 0; column < columns; ++column) result[column] = real(row, column);
        return result;
    }

    [[nodiscard]] bool any(int row) const {
        for (int column = 0; column < columns; ++column) {
            if ((*this)(row, column) != 0) return true;
        }
        return false;
    }
};

struct ModelArrays {
    /// By their names in mjModel, such as "body_pos", "nq" and "opt.timestep".
    std::map<std::string, Array, std::less<>> arrays;
    /// By MJCF element, such as "body" and "joint". An unnamed one has an empty name.
    std::map<std::string, std::vector<std::string>, std::less<>> names;
    std::string model_name;
    std::vector<std::uint8_t> texture_bytes;  ///< tex_data

    const Array& operator[](std::string_view key) const {
        const auto found = arrays.find(key);
        if (found == arrays.end()) throw input_error("the model has no array '{}'", key);
        return found->second;
    }

    [[nodiscard]] int count(std::string_view key) const { return (*this)[key].integer(); }

    /// Empty for an unnamed element.
    [[nodiscard]] std::string name(std::string_view element, int id) const {
        const auto found = names.find(element);
        return found != names.end() && std::size_t(id) < found->second.size() ? found->second[id] : "";
    }

    /// For columns and lookups: "knee", or "joint3", with underscores after it if another has that name.
    [[nodiscard]] std::string label(std::string_view element, int id) const {
        std::string label = name(element, id);
        if (!label.empty()) return label;
        label = fmt::format("{}{}", element, id);
        const auto taken = names.find(element);
        while (taken != names.end() && std::ranges::count(taken->second, label) > 0) label += '_';
        return label;
    }

    /// For messages: "joint 'knee'", or "joint 3".
    [[nodiscard]] std::string describe(std::string_view element, int id) const {
        const std::string given = name(element, id);
        return given.empty() ? fmt::format("{} {}", element, id) : fmt::format("{} '{}'", element, given);
    }
};

}  // namespace trine::physics
