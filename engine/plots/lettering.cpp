#include "engine/plots/lettering.h"

#include <bit>
#include <cmath>

#define STBTT_STATIC
#define STB_TRUETYPE_IMPLEMENTATION
#include <stb_truetype.h>

namespace trine::plots {
namespace {

constexpr float script_size = 0.72f, subscript_drop = 0.2f, superscript_rise = 0.38f;

const stbtt_fontinfo& font() {
    static const stbtt_fontinfo parsed = [] {
        stbtt_fontinfo info{};
        stbtt_InitFont(&info, font_file().data(), 0);
        return info;
    }();
    return parsed;
}

std::u32string decode(std::string_view text) {
    std::u32string characters;
    for (const unsigned char byte : text) {
        const int marks = std::countl_one(byte);  // leading ones; exactly one marks a UTF-8 continuation byte
        const char32_t bits = byte & (0x7fU >> marks);
        if (marks == 1 && !characters.empty()) {
            characters.back() = characters.back() << 6 | bits;
        } else {
            characters.push_back(bits);
        }
    }
    return characters;
}

struct Glyph {
    int index;
    float scale, x, y;
};

struct Row {
    std::vector<Glyph> glyphs;
    float width = 0;

    void add(char32_t character, float size, float y) {
        const int index = stbtt_FindGlyphIndex(&font(), int(character));
        const float scale = stbtt_ScaleForMappingEmToPixels(&font(), size);
        if (!glyphs.empty() && glyphs.back().y == y)
            width += scale * float(stbtt_GetGlyphKernAdvance(&font(), glyphs.back().index, index));
        glyphs.push_back({index, scale, width, y});
        int advance = 0;
        stbtt_GetGlyphHMetrics(&font(), index, &advance, nullptr);
        width += scale * float(advance);
    }
};

Row typeset(std::string_view text, float size) {
    const std::u32string characters = decode(text);
    Row row;
    for (std::size_t i = 0; i < characters.size(); ++i) {
        const char32_t mark = characters[i];
        const bool is_last = i + 1 == characters.size();
        if (is_last || (mark != '_' && mark != '^')) {
            row.add(mark == '\\' && !is_last ? characters[++i] : mark, size, 0);
            continue;
        }
        const float y = std::round(size * (mark == '_' ? subscript_drop : -superscript_rise));
        if (characters[++i] != '{') {
            row.add(characters[i], script_size * size, y);
            continue;
        }
        for (++i; i < characters.size() && characters[i] != '}'; ++i) row.add(characters[i], script_size * size, y);
    }
    return row;
}

}  // namespace

std::string verbatim(std::string_view text) {
    std::string escaped;
    for (const char character : text) {
        if (character == '_' || character == '^' || character == '\\') escaped += '\\';
        escaped += character;
    }
    return escaped;
}

float width_of(std::string_view text, float size) { return typeset(text, size).width; }

std::vector<Dot> letter(std::string_view text, float size) {
    std::vector<Dot> dots;
    std::vector<unsigned char> bitmap;
    for (const auto& [index, scale, x, y] : typeset(text, size).glyphs) {
        const float shift = x - std::floor(x);
        int left = 0, top = 0, right = 0, bottom = 0;
        stbtt_GetGlyphBitmapBoxSubpixel(&font(), index, scale, scale, shift, 0, &left, &top, &right, &bottom);
        const int width = right - left, height = bottom - top;
        bitmap.assign(std::size_t(width) * height, 0);
        if (bitmap.empty()) continue;
        stbtt_MakeGlyphBitmapSubpixel(&font(), bitmap.data(), width, height, width, scale, scale, shift, 0, index);
        for (int i = 0; i < width * height; ++i) {
            if (bitmap[i] == 0) continue;
            dots.push_back({int(std::floor(x)) + left + i % width, int(y) + top + i / width, float(bitmap[i]) / 255});
        }
    }
    return dots;
}

std::span<const unsigned char> font_file() {
    static constexpr unsigned char file[] = {
#include "font.inc"
    };
    return file;
}

}  // namespace trine::plots
