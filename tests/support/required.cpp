#include "tests/support/required.h"

#include <fmt/format.h>

#include <cstdlib>

namespace trine::test {

bool is_required(std::string_view what) {
    const char* required = std::getenv("TRINE_REQUIRE");
    return required != nullptr && fmt::format(",{},", required).find(fmt::format(",{},", what)) != std::string::npos;
}

}  // namespace trine::test
