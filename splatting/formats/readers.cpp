#include "splatting/formats/readers.h"

#include "splatting/arrays.h"

namespace trine::splatting {

void make_room(SplatFile& file, std::size_t count, std::size_t degree) {
    if (degree > Splats::highest_degree) {
        file.notes.push_back(fmt::format("harmonics of degree {} are cut to {}", degree, Splats::highest_degree));
        degree = Splats::highest_degree;
    }
    file.splats = allocate_splats(count, int(degree));
}

void add_note(SplatFile& file, const std::string& note) {
    if (std::ranges::find(file.notes, note) == file.notes.end()) file.notes.push_back(note);
}

int degree_of_rest(std::size_t count) {
    for (int degree = 0; degree <= highest_stored_degree; ++degree) {
        if (count == 3 * (coefficients_of(degree) - 1)) return degree;
    }
    throw input_error("a splat has {} higher harmonics' numbers, but degrees 1 to 4 have 9, 24, 45 and 72", count);
}

InputError truncation_error(std::size_t promised, std::size_t held, std::string_view things) {
    return input_error("the header promises {} {}, but the data ends after {}", promised, things, held);
}

}  // namespace trine::splatting
