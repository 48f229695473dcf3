// IEEE 754 binary64 arithmetic in integers, for Vulkan devices that have no doubles. This is GLSL.
//
// On such a device, vulkan/lower_doubles.cpp replaces each instruction on doubles by a call to the function here that
// has its name and types. So these functions use a double only for its bits. Results are rounded to nearest, with ties
// to even, and subnormal numbers are flushed to zero.
// clang-format off

const int FRACTION_BITS = 52, EXPONENT_BIAS = 1023, SPECIAL_EXPONENT = 2047;
const int64 IMPLICIT_BIT = 1L << FRACTION_BITS, MAGNITUDE_BITS = 0x7fffffffffffffffL;
const int64 INFINITY_BITS = int64(SPECIAL_EXPONENT) << FRACTION_BITS, NAN_BITS = INFINITY_BITS | IMPLICIT_BIT >> 1;

// The size of a finite double is significand_of(x) 2^exponent_of(x).
bool has_sign_bit(double x) { return doubleBitsToInt64(x) < 0L; }
int64 magnitude_of(double x) { return doubleBitsToInt64(x) & MAGNITUDE_BITS; }
bool is_zero(double x) { return magnitude_of(x) < IMPLICIT_BIT; }
bool is_special(double x) { return magnitude_of(x) >= INFINITY_BITS; }
bool is_nan(double x) { return magnitude_of(x) > INFINITY_BITS; }
int exponent_of(double x) { return int(magnitude_of(x) >> FRACTION_BITS) - EXPONENT_BIAS - FRACTION_BITS; }
int64 significand_of(double x) { return is_zero(x) ? 0L : (magnitude_of(x) & IMPLICIT_BIT - 1L) | IMPLICIT_BIT; }

double with_sign(bool negative, int64 magnitude) { return int64BitsToDouble(int64(negative) << 63 | magnitude); }
int highest_bit(int64 x) { return x >> 32 != 0L ? 32 + findMSB(uint(x >> 32)) : findMSB(uint(x)); }

// The lowest bit of the result is a sticky bit: it is set if any bit that was shifted out was.
int64 shifted_right(int64 x, int bits) {
    bits = min(bits, 62);
    return x >> bits | int64((x & (1L << bits) - 1L) != 0L);
}

// x / 2^bits, rounded.
int64 rounded_quotient(int64 x, int bits) { return (x + (1L << bits - 1) - 1L + (x >> bits & 1L)) >> bits; }

// The double nearest to significand 2^exponent. The significand is below 2^62.
double nearest_double(bool negative, int64 significand, int exponent) {
    int excess = highest_bit(significand) - FRACTION_BITS, biased = exponent + excess + EXPONENT_BIAS + FRACTION_BITS;
    if (significand == 0L || biased <= 0) return with_sign(negative, 0L);
    if (biased >= SPECIAL_EXPONENT) return with_sign(negative, INFINITY_BITS);
    significand = excess > 0 ? rounded_quotient(significand, excess) : significand << -excess;
    return with_sign(negative, (int64(biased - 1) << FRACTION_BITS) + significand);
}

// A `const` parameter is passed by value, as an instruction's operand is.

double soft_negate(const double x) { return with_sign(!has_sign_bit(x), magnitude_of(x)); }

double soft_add(const double a, const double b) {
    const int guard_bits = 8;
    bool in_order = magnitude_of(a) >= magnitude_of(b), subtracts = has_sign_bit(a) != has_sign_bit(b);
    double large = in_order ? a : b, small = in_order ? b : a;
    if (is_special(large)) return subtracts && is_special(small) ? with_sign(false, NAN_BITS) : large;
    int64 term = shifted_right(significand_of(small) << guard_bits, exponent_of(large) - exponent_of(small));
    int64 sum = (significand_of(large) << guard_bits) + (subtracts ? -term : term);
    return nearest_double(has_sign_bit(large) && !(subtracts && sum == 0L), sum, exponent_of(large) - guard_bits);
}

double soft_subtract(const double a, const double b) { return soft_add(a, soft_negate(b)); }

// Long multiplication, in two digits each.
double soft_multiply(const double a, const double b) {
    const int digit_bits = 26, guard_bits = 7;
    const int64 mask = (1L << digit_bits) - 1L;
    bool negative = has_sign_bit(a) != has_sign_bit(b);
    if (is_special(a) || is_special(b))
        return with_sign(negative, is_nan(a) || is_nan(b) || is_zero(a) || is_zero(b) ? NAN_BITS : INFINITY_BITS);
    int64 x = significand_of(a), y = significand_of(b);
    int64 high = (x >> digit_bits) * (y >> digit_bits);
    int64 middle = (x >> digit_bits) * (y & mask) + (x & mask) * (y >> digit_bits);
    int64 low = (x & mask) * (y & mask) + ((middle & mask) << digit_bits);
    int dropped = 2 * digit_bits - guard_bits;
    return nearest_double(negative, (high + (middle >> digit_bits) << guard_bits) + shifted_right(low, dropped),
                          exponent_of(a) + exponent_of(b) + dropped);
}

// Long division, a bit at a time.
double soft_divide(const double a, const double b) {
    const int quotient_bits = 56;
    bool negative = has_sign_bit(a) != has_sign_bit(b);
    bool overflows = is_special(a) || is_zero(b), vanishes = is_zero(a) || is_special(b);
    if (is_nan(a) || is_nan(b) || (overflows && vanishes)) return with_sign(false, NAN_BITS);
    if (overflows || vanishes) return with_sign(negative, overflows ? INFINITY_BITS : 0L);
    int64 rest = significand_of(a), divisor = significand_of(b), quotient = 0L;
    NO_UNROLL for (int i = 0; i < quotient_bits; ++i) {
        bool fits = rest >= divisor;
        quotient = quotient << 1 | int64(fits);
        rest = (fits ? rest - divisor : rest) << 1;
    }
    return nearest_double(negative, quotient << 1 | int64(rest != 0L), exponent_of(a) - exponent_of(b) - quotient_bits);
}

// Integers that are in the same order as the numbers.
int64 rank_of(double x) { return has_sign_bit(x) ? -magnitude_of(x) : magnitude_of(x); }
bool are_ordered(double a, double b) { return !is_nan(a) && !is_nan(b); }

bool soft_equal(const double a, const double b) { return are_ordered(a, b) && rank_of(a) == rank_of(b); }
bool soft_unequal(const double a, const double b) { return !soft_equal(a, b); }
bool soft_less(const double a, const double b) { return are_ordered(a, b) && rank_of(a) < rank_of(b); }
bool soft_greater(const double a, const double b) { return soft_less(b, a); }
bool soft_at_most(const double a, const double b) { return are_ordered(a, b) && rank_of(a) <= rank_of(b); }
bool soft_at_least(const double a, const double b) { return soft_at_most(b, a); }

const int FLOAT_FRACTION_BITS = 23, FLOAT_EXPONENT_BIAS = 127, FLOAT_INFINITY_BITS = 0x7f800000;
const int EXTRA_FRACTION_BITS = FRACTION_BITS - FLOAT_FRACTION_BITS;
const int64 EXTRA_BIAS = int64(EXPONENT_BIAS - FLOAT_EXPONENT_BIAS) << FRACTION_BITS;

double soft_convert_from_float(const float x) {
    int bits = floatBitsToInt(x), magnitude = bits & 0x7fffffff;
    int64 widened = int64(magnitude) << EXTRA_FRACTION_BITS;
    if (magnitude >= FLOAT_INFINITY_BITS) return with_sign(bits < 0, widened | INFINITY_BITS);
    return with_sign(bits < 0, magnitude >> FLOAT_FRACTION_BITS == 0 ? 0L : widened + EXTRA_BIAS);
}

float soft_convert_to_float(const double x) {
    int64 narrowed = rounded_quotient(magnitude_of(x) - EXTRA_BIAS, EXTRA_FRACTION_BITS);
    int magnitude = narrowed >> FLOAT_FRACTION_BITS <= 0L ? 0 : int(min(narrowed, int64(FLOAT_INFINITY_BITS)));
    if (is_nan(x)) magnitude |= 1 << FLOAT_FRACTION_BITS - 1;
    return intBitsToFloat(int(has_sign_bit(x)) << 31 | magnitude);
}

double soft_convert_from_int64(const int64 x) {
    int excess = highest_bit(abs(x)) == 62 ? 1 : 0;
    return nearest_double(x < 0L, shifted_right(abs(x), excess), excess);
}

int64 soft_convert_to_int64(const double x) {
    int exponent = clamp(exponent_of(x), -63, 63);
    int64 size = exponent < 0 ? significand_of(x) >> -exponent : significand_of(x) << exponent;
    return has_sign_bit(x) ? -size : size;
}

double soft_convert_from_int(const int x) { return soft_convert_from_int64(int64(x)); }
int soft_convert_to_int(const double x) { return int(soft_convert_to_int64(x)); }

// A module keeps only the functions that it calls, so end.h calls this under a condition that is always false.
#define HAS_SOFT_DOUBLES
layout(constant_id = 7) const bool NEVER = false;
void keep_soft_doubles() {
    double x = soft_convert_from_float(soft_convert_to_float(soft_convert_from_int(watchdog.trips)));
    double y = soft_divide(soft_multiply(soft_subtract(x, x), x), x);
    watchdog.cut_short = soft_convert_to_int(y) + int(soft_unequal(x, y)) + int(soft_greater(x, y)) + int(soft_at_least(x, y));
}
