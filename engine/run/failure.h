// How an error ends the program.
#pragma once

#include <new>

#include "trine/error.h"

namespace trine::engine {

inline constexpr int failure_status = 1, bad_input_status = 2;

struct Failure {
    const char* message;  ///< lasts as long as the error
    int status;
};

inline Failure failure_of(const std::exception& error) {
    if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr) return {"the host is out of memory", failure_status};
    return {error.what(), dynamic_cast<const InputError*>(&error) != nullptr ? bad_input_status : failure_status};
}

}  // namespace trine::engine
