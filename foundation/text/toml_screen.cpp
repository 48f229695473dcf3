#include "foundation/text/toml_screen.h"

#include <fmt/format.h>

#include <algorithm>

#include "foundation/text/text_file.h"

namespace trine {
namespace {

constexpr std::size_t deepest = 64;  // of brackets, and of a key's parts
constexpr std::string_view value_ends = " \t\r\n,]}#", no_break_space = "\u00A0";

bool is_ascii(char byte) { return static_cast<unsigned char>(byte) < 0x80; }

class Screen {
public:
    explicit Screen(std::string_view text) : text_(text) {}

    std::optional<TomlFault> run() {
        while (at_ < text_.size() && cause_.empty()) step();
        if (cause_.empty()) return std::nullopt;
        return TomlFault{std::size_t(1 + std::ranges::count(text_.substr(0, at_), '\n')), cause_};
    }

private:
    void step() {
        const char letter = text_[at_];
        if (!is_ascii(letter)) {
            return refuse_letter("may stand only within straight quotes, which an accented key also needs");
        }
        const bool ends_value = value_ends.find(letter) != value_ends.npos;
        in_word_ &= !ends_value;
        if (!in_word_ && (letter == '"' || letter == '\'')) return skip_string(letter);
        at_ = letter == '#' ? std::min(text_.find('\n', at_), text_.size()) : at_ + 1;
        if (in_word_) return;
        in_word_ = in_value_ && !ends_value && letter != '[' && letter != '{';
        if (!in_word_) follow_structure(letter);
    }

    void follow_structure(char letter) {
        if (letter == '{' || (letter == '[' && in_value_)) open_ += letter;
        if ((letter == '}' || letter == ']') && !open_.empty()) open_.pop_back();
        if (letter == '=' || letter == ',' || letter == '{' || (letter == '\n' && open_.empty())) {
            in_value_ = letter == '=' || open_.ends_with('[');
            parts_ = 1;
        }
        if (letter == '.') ++parts_;
        if (std::max(open_.size(), parts_) <= deepest) return;
        cause_ = fmt::format("the TOML is nested more than {} deep", deepest);
    }

    void skip_string(char quote) {
        const std::string triple(3, quote);
        const bool is_long = take(triple);
        const std::string_view closing = std::string_view(triple).substr(is_long ? 0 : 2);
        at_ += is_long ? 0 : 1;
        while (at_ < text_.size() && !take(closing)) {
            if (!is_long && text_[at_] == '\n') return;
            if (text_[at_++] != '\\' || quote != '"') continue;
            const std::size_t next = std::min(text_.find_first_not_of(" \t\r\n", at_), text_.size());
            if (is_long && next < text_.size() && !is_ascii(text_[next])) {
                at_ = next;
                return refuse_letter("cannot be the next letter after a backslash");
            }
            at_ = std::min(at_ + 1, text_.size());
        }
        // A long string may end with quotes of its own.
        if (is_long) at_ = std::min(text_.find_first_not_of(quote, at_), text_.size());
    }

    bool take(std::string_view expected) {
        const bool found = text_.substr(at_).starts_with(expected);
        if (found) at_ += expected.size();
        return found;
    }

    void refuse_letter(std::string_view rule) {
        constexpr std::size_t longest_letter = 4;
        cause_ = "the file is not UTF-8; save it as that";
        for (std::size_t size = longest_letter; size > 1; --size) {
            const std::string_view letter = text_.substr(at_, size);
            if (is_utf8(letter)) cause_ = fmt::format("'{}' is not ASCII, and {}", letter, rule);
        }
        if (take(no_break_space)) cause_ = "there is a no-break space; type a plain one";
    }

    std::string_view text_;
    std::size_t at_ = 0;
    std::string open_;  ///< the brackets of lists and inline tables
    std::size_t parts_ = 1;
    bool in_value_ = false, in_word_ = false;  ///< a word is a value without quotes, in which a quote opens nothing
    std::string cause_;
};

}  // namespace

std::optional<TomlFault> screen_toml(std::string_view text) { return Screen(text).run(); }

}  // namespace trine
