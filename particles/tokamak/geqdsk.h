// G-EQDSK, the text format in which equilibrium codes exchange psi(R, Z).
#pragma once

#include <filesystem>

#include "particles/tokamak/equilibrium.h"

namespace trine::tokamak {

/// Which way a file counts its current and toroidal field, seen from above. The file cannot say.
enum class ToroidalDirection { anticlockwise, clockwise };

/// Its wall is the limiter; or else the plasma's boundary. Throws InputError, with the file, the line and the cause.
Equilibrium read_geqdsk(const std::filesystem::path& file, ToroidalDirection direction = {});

/// By the ending .geqdsk, .eqdsk or .gfile; or else by its content, since EFIT's names are like g145419.02100.
bool looks_like_geqdsk(const std::filesystem::path& file);

}  // namespace trine::tokamak
