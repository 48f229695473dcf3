// Each operation on doubles, for one pair in each team.
#ifndef TRINE_TESTS_COMPUTE_KERNELS_DOUBLES_H
#define TRINE_TESTS_COMPUTE_KERNELS_DOUBLES_H

#include "compute/dialect/wide.h"

BEGIN_KERNEL_TYPES
struct DoubleOperands {
    double a, b;
    int64 integer;
    float narrow, unused;
};
DECLARE_PTR(DoubleOperands, 8)

struct DoubleResults {
    double sum, difference, product, quotient, widened, from_integer;
    int64 truncated;
    float narrowed;
    int comparisons;  // a bit for each
};
DECLARE_PTR(DoubleResults, 8)

struct DoublesArgs {
    CONST_PTR(DoubleOperands) operands;
    PTR(DoubleResults) results;
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
ARGUMENTS(DoublesArgs)

FN void run() {
    if (lane() != 0) return;
    DoubleOperands given = args.operands.at[team()];
    double a = given.a, b = given.b;
    int comparisons =
        int(a == b) + 2 * int(a != b) + 4 * int(a < b) + 8 * int(a > b) + 16 * int(a <= b) + 32 * int(a >= b);
    DoubleResults results = {a + b,
                             a - b,
                             a * b,
                             a / b,
                             double(given.narrow),
                             double(given.integer),
                             a > -4e18 && a < 4e18 ? int64(a) : int64(0),
                             float(a),
                             comparisons};
    args.results.at[team()] = results;
}
#endif
#endif
