// The two exceptions that Trine throws. A message names the cause and, where there is one, the cure.
// The library itself never prints, and never ends the process.
#pragma once

#include <stdexcept>

/// Marks what the shared library exports.
#define TRINE_API __attribute__((visibility("default")))

namespace trine {

/// The machine could not do what was asked: no memory, a lost device, a full disk.
class TRINE_API Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// A file, flag or argument is wrong, or asks for a feature that Trine lacks.
class TRINE_API InputError : public Error {
public:
    using Error::Error;
};

}  // namespace trine
