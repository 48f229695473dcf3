// The names and values of a C enumeration, read from the compiler. No list of ours could name those of future headers.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <utility>

// Two versions of MuJoCo give one type different enumerators, so the linker must not merge these templates.
namespace trine::detail {
namespace {

/// GCC and Clang end this with "= mjGEOM_BOX]" for an enumerator, and with "= (mjtGeom)12]" for another value.
template <auto Value>
const char* signature_with() {
    return __PRETTY_FUNCTION__;
}

/// Called from a thousand places, where inlining it would be slow to compile.
[[gnu::noinline]] inline void add_if_named(std::map<std::string, int>& enumerators, const char* signature, int value) {
    std::string_view name = signature;
    name.remove_suffix(1);
    name.remove_prefix(name.find_last_of(" :)") + 1);
    // Counts, such as mjNGEOMTYPES, have no underscore.
    if (name.find('_') != std::string_view::npos) enumerators.emplace(name, value);
}

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"  // most values are no enumerator

template <class Enum, int Value>
void add_enumerator(std::map<std::string, int>& enumerators) {
    // Clang rejects a value that needs more bits than the enumerators do.
    if constexpr (requires { typename std::integral_constant<Enum, static_cast<Enum>(Value)>; }) {
        add_if_named(enumerators, signature_with<static_cast<Enum>(Value)>(), Value);
    }
}

#pragma GCC diagnostic pop

/// Adds the enumerators from 0 to 99. MuJoCo keeps higher ones for what no compiled model holds.
template <class Enum>
void add_kinds(std::map<std::string, int>& enumerators) {
    [&]<int... Value>(std::integer_sequence<int, Value...>) { (add_enumerator<Enum, Value>(enumerators), ...); }
    (std::make_integer_sequence<int, 100>());
}

/// Adds the enumerators that are single bits.
template <class Enum>
void add_flags(std::map<std::string, int>& enumerators) {
    [&]<int... Bit>(std::integer_sequence<int, Bit...>) { (add_enumerator<Enum, 1 << Bit>(enumerators), ...); }
    (std::make_integer_sequence<int, 31>());
}

}  // namespace
}  // namespace trine::detail
