// Decimation by halves, which keeps a history short enough to plot however long it grows.
#pragma once

#include <vector>

namespace trine::engine {

inline constexpr std::size_t max_plotted_rows = 4096;

template <class T>
void drop_every_other(std::vector<T>& rows) {
    for (std::size_t i = 2; i < rows.size(); i += 2) rows[i / 2] = std::move(rows[i]);
    rows.resize((rows.size() + 1) / 2);
}

}  // namespace trine::engine
