// Exceptions with formatted messages.
#pragma once

#include <fmt/format.h>

#include <utility>

#include "trine/error.h"

namespace trine {

template <class... Values>
Error make_error(fmt::format_string<Values...> message, Values&&... values) {
    return Error(fmt::format(message, std::forward<Values>(values)...));
}

template <class... Values>
InputError input_error(fmt::format_string<Values...> message, Values&&... values) {
    return InputError(fmt::format(message, std::forward<Values>(values)...));
}

}  // namespace trine
