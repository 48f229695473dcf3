#include "physics/control/formula_functions.h"

#include <cmath>

#include "foundation/error.h"

namespace trine::physics {
namespace {

using namespace kernel;
using Arguments = const std::vector<Programs>&;

/// Each element has its own copy of what it shares with others, so nesting multiplies the length.
constexpr std::size_t max_instructions = 1 << 14;

std::size_t length_of(const Programs& programs) {
    std::size_t length = 0;
    for (const Program& program : programs) length += program.size();
    return length;
}

void require_length(std::size_t length) {
    if (length > max_instructions) throw input_error("it expands to over {} operations", max_instructions);
}

Programs sum(const Programs& x) {
    Program total = x.front();
    for (std::size_t i = 1; i < x.size(); ++i) {
        total.insert(total.end(), x[i].begin(), x[i].end());
        total.push_back({APPLY_ADD});
    }
    return {total};
}

Programs norm(const Programs& x) { return applied(APPLY_SQRT, sum(applied(APPLY_SQUARE, x))); }

Programs cross(Arguments x) {
    if (x[0].size() != 3 || x[1].size() != 3) throw InputError("cross takes two vectors of 3 numbers");
    const auto product = [&](int first, int second) {
        const auto rolled = [](const Programs& v, int by) { return Programs{v[by], v[(by + 1) % 3], v[(by + 2) % 3]}; };
        return combined(APPLY_MULTIPLY, rolled(x[0], first), rolled(x[1], second));
    };
    return combined(APPLY_SUBTRACT, product(1, 2), product(2, 1));
}

/// A vector of no length stays zero.
Programs normalize(Arguments x) {
    constexpr float shortest = 1e-15f;
    return combined(APPLY_DIVIDE, x[0], combined(APPLY_MAX, norm(x[0]), constant(shortest)));
}

/// The remainder has the divisor's sign, so the phase of a gait is never negative.
Programs modulo(Arguments x) {
    const Programs quotient = applied(APPLY_FLOOR, combined(APPLY_DIVIDE, x[0], x[1]));
    return combined(APPLY_SUBTRACT, x[0], combined(APPLY_MULTIPLY, quotient, x[1]));
}

template <int operation>
FormulaFunction unary(std::string_view name) {
    return {name, 1, [](Arguments x) { return applied(operation, x[0]); }};
}

template <int operation>
FormulaFunction binary(std::string_view name) {
    return {name, 2, [](Arguments x) { return combined(operation, x[0], x[1]); }};
}

}  // namespace

Programs constant(float value) { return {{{.operation = PUSH_CONSTANT, .constant = value}}}; }

Programs combined(int operation, const Programs& a, const Programs& b) {
    if (a.size() != b.size() && a.size() != 1 && b.size() != 1)
        throw input_error("vectors of {} and {} numbers do not combine", a.size(), b.size());
    const std::size_t size = std::max(a.size(), b.size());
    require_length(length_of(a) * (size / a.size()) + length_of(b) * (size / b.size()) + size);
    Programs result;
    for (std::size_t i = 0; i < size; ++i) {
        Program& program = result.emplace_back(a[i % a.size()]);
        program.insert(program.end(), b[i % b.size()].begin(), b[i % b.size()].end());
        program.push_back({operation});
    }
    return result;
}

Programs applied(int operation, Programs x) {
    require_length(length_of(x) + x.size());
    for (Program& program : x) program.push_back({operation});
    return x;
}

/// A small whole exponent becomes products, which a negative base allows.
Programs power(const Programs& base, const Programs& exponent) {
    constexpr float largest_expanded = 64;
    if (length_of(exponent) > exponent.size() + 1 || exponent.size() > 1) return combined(APPLY_POWER, base, exponent);
    const Program& program = exponent.front();
    const float n = program.front().constant;
    const bool is_negated = program.back().operation == APPLY_NEGATE;
    const bool is_literal = program.front().operation == PUSH_CONSTANT && (program.size() == 1 || is_negated);
    if (!is_literal || n != std::floor(n) || n > largest_expanded) return combined(APPLY_POWER, base, exponent);
    if (is_negated) return combined(APPLY_DIVIDE, constant(1), power(base, constant(n)));
    if (n == 0) return {base.size(), constant(1).front()};
    if (n == 1) return base;
    const Programs even = applied(APPLY_SQUARE, power(base, constant(std::floor(n / 2))));
    return int(n) % 2 == 0 ? even : combined(APPLY_MULTIPLY, even, base);
}

Programs concatenated(Programs a, const Programs& b) {
    require_length(length_of(a) + length_of(b));
    a.insert(a.end(), b.begin(), b.end());
    return a;
}

const std::vector<FormulaFunction>& formula_functions() {
    static const std::vector<FormulaFunction> functions{
        unary<APPLY_ABS>("abs"),
        unary<APPLY_SQRT>("sqrt"),
        unary<APPLY_EXP>("exp"),
        unary<APPLY_LOG>("log"),
        unary<APPLY_SIN>("sin"),
        unary<APPLY_COS>("cos"),
        unary<APPLY_TANH>("tanh"),
        unary<APPLY_FLOOR>("floor"),
        binary<APPLY_MIN>("min"),
        binary<APPLY_MAX>("max"),
        binary<APPLY_ATAN2>("atan2"),
        {"mod", 2, modulo},
        {"clip", 3, [](Arguments x) { return combined(APPLY_MIN, combined(APPLY_MAX, x[0], x[1]), x[2]); }},
        {"sum", 1, [](Arguments x) { return sum(x[0]); }},
        {"mean", 1, [](Arguments x) { return combined(APPLY_DIVIDE, sum(x[0]), constant(float(x[0].size()))); }},
        {"norm", 1, [](Arguments x) { return norm(x[0]); }},
        {"normalize", 1, normalize},
        {"dot", 2, [](Arguments x) { return sum(combined(APPLY_MULTIPLY, x[0], x[1])); }},
        {"cross", 2, cross}};
    return functions;
}

}  // namespace trine::physics
