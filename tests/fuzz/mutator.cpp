// Changes of bytes seldom turn a number in a text into an extreme one, so some mutations do just that.
#include <array>
#include <cstdint>
#include <random>
#include <string>

namespace {

constexpr unsigned one_in = 4;
constexpr const char *digits = "0123456789", *number_letters = "0123456789.eE";
constexpr std::array extremes{
    "0",     "-1",    "0.5",   "65536", "10000000", "2147483647", "2147483648", "4294967296", "9223372036854775807",
    "1e-7",  "1e-20", "1e-38", "1e-45", "1e-160",   "1e-320",     "1e7",        "1e20",       "3e38",
    "-3e38", "1e39",  "1e160", "1e308", "-1e308",   "inf",        "nan"};

}  // namespace

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t most, unsigned seed) {
    std::minstd_rand random(seed);
    if (size < 2 || random() % one_in != 0) return LLVMFuzzerMutate(data, size, most);
    std::string text(data + 1, data + size);  // the first byte picks the reader
    const std::size_t digit = text.find_first_of(digits, random() % text.size());
    if (digit == text.npos) return LLVMFuzzerMutate(data, size, most);

    const std::size_t first = text.find_last_not_of(number_letters, digit) + 1;
    std::size_t end = text.find_first_not_of(number_letters, digit);
    if (end != text.npos && (text[end - 1] == 'e' || text[end - 1] == 'E'))
        end = text.find_first_not_of(digits, end + 1);  // past the exponent's sign
    text.replace(first, end - first, extremes[random() % extremes.size()]);
    return 1 + text.copy(reinterpret_cast<char*>(data + 1), most - 1);
}
