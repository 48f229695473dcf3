#include "splatting/formats/json_screen.h"

#include <set>
#include <utility>

#include "splatting/formats/bytes.h"

namespace trine::splatting {
namespace {

constexpr std::size_t deepest = 64;  // code that walks the tree recurses

std::size_t closing_quote(std::string_view text, std::size_t at) {
    while (at < text.size() && text[at] != '"') at += text[at] == '\\' ? 2 : 1;
    return std::min(at, text.size());
}

}  // namespace

// nlohmann's own callback would serve, but its time grows with the square of a list's length.
void screen_json(std::string_view text, RepeatedKeys repeated) {
    std::vector<std::set<std::string_view>> open;  // the keys of each bracket
    std::string_view last_string;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char letter = text[at];
        if (letter == '"') {
            const std::size_t first = at + 1;
            at = closing_quote(text, first);
            last_string = text.substr(first, at - first);
        } else if (letter == '[' || letter == '{') {
            if (open.size() == deepest) throw input_error("the JSON is nested more than {} deep", deepest);
            open.emplace_back();
        } else if ((letter == ']' || letter == '}') && !open.empty()) {
            open.pop_back();
        } else if (letter == ':' && repeated == RepeatedKeys::refused && !open.empty() && !last_string.empty()) {
            const std::string_view key = std::exchange(last_string, {});
            if (open.back().insert(key).second) continue;
            throw input_error("line {}: the key {} is there twice", 1 + std::ranges::count(text.substr(0, at), '\n'),
                              excerpt(key));
        }
    }
}

}  // namespace trine::splatting
