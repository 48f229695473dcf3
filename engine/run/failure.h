// The message and the exit status for an exception that ends the program.
#pragma once

#include <new>

#include "trine/error.h"

namespace trine::engine {

inline constexpr int failure_status = 1, bad_input_status = 2;

struct Failure {
    const char* message;  ///< valid while the exception exists
    int status;
};

inline Failure failure_of(const std::exception& error) {
    if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr) return {"the host is out of memory", failure_status};
    return {error.what(), dynamic_cast<const InputError*>(&error) != nullptr ? bad_input_status : failure_status};
}

}  // namespace trine::engine
