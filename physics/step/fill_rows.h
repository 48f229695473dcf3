// Copies one row of words into chosen rows of a table.
#include "compute/dialect/types.h"

BEGIN_KERNEL_TYPES
struct FillRowsArgs {
    PTR(uint) table;
    CONST_PTR(uint) row;
    CONST_PTR(int) chosen;  // one for each team
    int width, unused;
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
ARGUMENTS(FillRowsArgs)

FN void run() {
    FOR_LANES(i, 0, args.width) args.table.at[args.chosen.at[team()] * args.width + i] = args.row.at[i];
}
#endif
