#include "compute/vulkan/lower_doubles.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <string_view>
#include <utility>

#include "foundation/error.h"

namespace trine::vulkan {
namespace {

using Id = std::uint32_t;
using Opcode = std::uint32_t;

// From the SPIR-V specification.
constexpr std::size_t header_words = 5;
constexpr std::uint32_t float64_capability = 10;
constexpr Opcode op_name = 5, op_capability = 17, op_type_bool = 20, op_type_int = 21, op_type_float = 22,
                 op_type_array = 28, op_type_pointer = 32, op_type_function = 33, op_function = 54,
                 op_function_parameter = 55, op_function_call = 57;

/// Each operation, and how the names of the functions that replace it begin.
const std::map<Opcode, std::string_view>& soft_operations() {
    static const std::map<Opcode, std::string_view> operations{
        {110, "soft_convert_to"}, {111, "soft_convert_from"}, {115, "soft_convert"},   {127, "soft_negate("},
        {129, "soft_add("},       {131, "soft_subtract("},    {133, "soft_multiply("}, {136, "soft_divide("},
        {180, "soft_equal("},     {183, "soft_unequal("},     {184, "soft_less("},     {186, "soft_greater("},
        {188, "soft_at_most("},   {190, "soft_at_least("}};
    return operations;
}

/// Undef, Constant, ConstantNull, Function, FunctionParameter, FunctionCall, Load, CompositeExtract, CopyObject,
/// Bitcast, Select, Phi and GroupNonUniformShuffle only move a value's bits.
constexpr std::array<Opcode, 13> moves{1, 43, 46, 54, 55, 57, 61, 81, 83, 124, 169, 245, 345};

/// An instruction that has a value begins with the ids of the value's type and of the value.
struct Instruction {
    Opcode opcode;
    std::vector<std::uint32_t> operands;
};

std::vector<Instruction> instructions_of(std::span<const std::uint32_t> spirv) {
    std::vector<Instruction> instructions;
    for (std::size_t at = header_words; at < spirv.size(); at += spirv[at] >> 16) {
        const std::span operands = spirv.subspan(at + 1, (spirv[at] >> 16) - 1);
        instructions.push_back({spirv[at] & 0xffff, {operands.begin(), operands.end()}});
    }
    return instructions;
}

std::string_view name_in(const Instruction& naming) { return reinterpret_cast<const char*>(&naming.operands[1]); }

class Lowering {
public:
    explicit Lowering(const std::vector<Instruction>& instructions) {
        std::set<Id> scalar_types;
        Id function = 0;  // whose first parameter comes next
        for (const Instruction& instruction : instructions) {
            const auto& [opcode, operands] = instruction;
            if (opcode == op_name) names_[operands[0]] = name_in(instruction);
            if (opcode == op_type_float && operands[1] == 64) double_ = operands[0];
            if (opcode == op_type_int && operands[1] == 64 && operands[2] == 0) uint64_ = operands[0];
            if (opcode >= op_type_bool && opcode <= op_type_float) {
                scalar_types.insert(operands[0]);
            } else if (operands.size() > 1 && scalar_types.contains(operands[0])) {
                types_[operands[1]] = operands[0];
            }
            if (opcode == op_function_parameter && function != 0) parameter_types_[function] = operands[0];
            function = opcode == op_function ? operands[1] : 0;
        }
        if (uint64_ == 0) uint64_ = double_;
    }

    /// Returns false if the instruction is to be left out.
    bool rewrite(Instruction& instruction) {
        auto& [opcode, operands] = instruction;
        if (opcode == op_capability) return operands[0] != float64_capability;
        if ((opcode == op_type_float || opcode == op_type_int) && (operands[0] == double_ || operands[0] == uint64_)) {
            instruction = {op_type_int, {uint64_, 64, 0}};  // a module may declare it only once
            return !std::exchange(has_declared_uint64_, true);
        }
        if (!has_declared_uint64_ || operands.empty()) return true;
        if (opcode >= op_type_array && opcode <= op_type_function) {
            const int literals = int(opcode == op_type_pointer);  // its storage class
            std::replace(operands.begin() + 1 + literals, operands.end(), double_, uint64_);
            return true;
        }
        const bool gives_double = operands[0] == double_;
        if (soft_operations().contains(opcode) && (gives_double || type_of(operands[2]) == double_)) {
            operands.insert(operands.begin() + 2, function_for(instruction));
            opcode = op_function_call;
        }
        if (!gives_double) return true;
        if (std::ranges::count(moves, opcode) == 0) throw unsupported(opcode);
        operands[0] = uint64_;
        return true;
    }

private:
    static Error unsupported(Opcode opcode) { return make_error("SPIR-V's opcode {} has no soft doubles", opcode); }

    [[nodiscard]] Id type_of(Id value) const { return types_.contains(value) ? types_.at(value) : 0; }

    [[nodiscard]] Id function_for(const Instruction& operation) const {
        for (const auto& [function, parameter_type] : parameter_types_) {
            if (type_of(function) == operation.operands[0] && parameter_type == type_of(operation.operands[2]) &&
                names_.at(function).starts_with(soft_operations().at(operation.opcode)))
                return function;
        }
        throw unsupported(operation.opcode);
    }

    Id double_ = 0, uint64_ = 0;
    bool has_declared_uint64_ = false;
    std::map<Id, std::string_view> names_;
    std::map<Id, Id> types_;            // of scalar values, and of functions' results
    std::map<Id, Id> parameter_types_;  // of each function's first parameter
};

}  // namespace

bool has_soft_doubles(std::span<const std::uint32_t> spirv) {
    return std::ranges::any_of(instructions_of(spirv), [](const Instruction& instruction) {
        return instruction.opcode == op_name && name_in(instruction).starts_with("soft_add(");
    });
}

std::vector<std::uint32_t> lower_doubles(std::span<const std::uint32_t> spirv) {
    const std::vector<Instruction> instructions = instructions_of(spirv);
    Lowering lowering(instructions);
    std::vector<std::uint32_t> lowered(spirv.begin(), spirv.begin() + header_words);
    for (Instruction instruction : instructions) {
        if (!lowering.rewrite(instruction)) continue;
        lowered.push_back(std::uint32_t(instruction.operands.size() + 1) << 16 | instruction.opcode);
        lowered.insert(lowered.end(), instruction.operands.begin(), instruction.operands.end());
    }
    return lowered;
}

}  // namespace trine::vulkan
