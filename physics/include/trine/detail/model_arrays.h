// A compiled model as some version of MuJoCo holds it, in types that are the same for all versions.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace trine::detail {

/// Rows of numbers. Integers and flags are held as doubles too, which is exact.
struct Array {
    std::vector<double> values;
    int columns = 1;
};

struct ModelArrays {
    /// By their names in mjModel, such as "body_pos", "nq" and "opt.timestep".
    std::map<std::string, Array> arrays;
    /// By MJCF element, such as "body" and "joint". An unnamed one has an empty name.
    std::map<std::string, std::vector<std::string>> names;
    std::string name;
    /// As mj_version gives it: 3012000 for 3.12.0.
    int version = 0;
    /// The values of that version's enumerators, such as 6 for "mjGEOM_BOX".
    std::map<std::string, int> enums;
    /// The names of the mjtNum arrays outside `opt`. They hold physical quantities, and not indices, types or colours.
    std::vector<std::string> quantities;
    /// tex_data, which is too large to hold as doubles.
    std::vector<std::uint8_t> texture_bytes;
};

}  // namespace trine::detail
