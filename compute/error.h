// The two exceptions that Trine throws. A message names the cause and, where there is one, the cure.
#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <utility>

namespace trine {

/// The machine could not do what was asked: no memory, a lost device, a full disk.
class Error : public std::runtime_error {
public:
    template <class... Values>
    explicit Error(fmt::format_string<Values...> message, Values&&... values)
        : std::runtime_error(fmt::format(message, std::forward<Values>(values)...)) {}
};

/// A file, flag or argument is wrong, or asks for a feature that Trine lacks.
class InputError : public Error {
public:
    using Error::Error;
};

}  // namespace trine
