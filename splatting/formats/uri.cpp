#include "splatting/formats/uri.h"

#include <charconv>

namespace trine::splatting {
namespace {

constexpr std::string_view alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
constexpr int digit_bits = 6;

constexpr auto digit_values = [] {
    std::array<int, 256> values{};
    values.fill(-1);
    for (std::size_t i = 0; i < alphabet.size(); ++i) values[alphabet[i]] = int(i);
    return values;
}();

/// Bits go in and come out in groups of different sizes.
struct BitQueue {
    std::uint32_t bits = 0;
    int size = 0;

    void push(std::uint32_t value, int count) {
        bits = bits << count | value;
        size += count;
    }
    std::uint8_t pop(int count) {
        size -= count;
        return std::uint8_t(bits >> size & ((1u << count) - 1));
    }
};

}  // namespace

Bytes decode_base64(std::string_view text) {
    while (text.ends_with('=')) text.remove_suffix(1);
    Bytes bytes;
    bytes.reserve(text.size() * digit_bits / 8);
    BitQueue queue;
    for (const char& digit : text) {
        const int value = digit_values[std::uint8_t(digit)];
        if (value < 0) throw input_error("{} is not a digit of base64", excerpt({&digit, 1}));
        queue.push(value, digit_bits);
        if (queue.size >= 8) bytes.push_back(queue.pop(8));
    }
    return bytes;
}

void encode_base64(const Sink& sink, const std::function<void(const Sink&)>& write) {
    BitQueue queue;
    std::string text;
    write([&](ByteView bytes) {
        text.clear();
        for (const std::uint8_t byte : bytes) {
            queue.push(byte, 8);
            while (queue.size >= digit_bits) text += alphabet[queue.pop(digit_bits)];
        }
        sink(as_bytes(text));
    });
    if (queue.size == 0) return;
    const int missing = digit_bits - queue.size;
    queue.push(0, missing);
    sink(as_bytes(alphabet[queue.pop(digit_bits)] + std::string(missing / 2, '=')));
}

std::string decode_percents(std::string_view uri) {
    std::string name;
    for (std::size_t i = 0; i < uri.size(); ++i) {
        const std::string_view digits = uri.substr(i + 1, 2);
        std::uint8_t code = 0;
        const bool is_escape =
            uri[i] == '%' && std::from_chars(digits.begin(), digits.end(), code, 16).ptr - digits.begin() == 2;
        name += is_escape ? char(code) : uri[i];
        if (is_escape) i += 2;
    }
    return name;
}

}  // namespace trine::splatting
