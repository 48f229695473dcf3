// What a plasma deck says, in its own units. docs/plasma.md describes each key.
#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "particles/deck/formula.h"
#include "particles/deck/units.h"

namespace trine::particles {

enum class Solver { electromagnetic, electrostatic };
enum class Pusher { boris, vay, higuera_cary };
enum class FieldBoundary { periodic, conducting, absorbing };
enum class ParticleBoundary { periodic, reflecting, absorbing };
/// Immobile charge: none; uniform, so that the box is neutral; or minus the initial charge at each point.
enum class Background { none, uniform, matched };
/// How particles are loaded: evenly in position and velocity (a quiet start); evenly in position alone; or at random.
enum class Start { quiet, lattice, random };

/// The defaults describe an axis that the grid lacks.
struct Axis {
    int cells = 1;
    double lower = 0, upper = 1;
    std::array<FieldBoundary, 2> fields{};        ///< at the lower and the upper end
    std::array<ParticleBoundary, 2> particles{};  ///< periodic exactly where the fields are

    [[nodiscard]] double spacing() const { return (upper - lower) / cells; }
    [[nodiscard]] bool periodic() const { return fields[0] == FieldBoundary::periodic; }
};

struct Species {
    std::string name;
    double charge = -1, mass = 1;  ///< in elementary charges and electron masses
    Formula density;
    std::array<Formula, 3> drift, thermal;      ///< the mean and the standard deviation of u = gamma v / c
    bool has_temperature = false;               ///< if so, `thermal` is sqrt(T / m c^2) in the drift's frame
    int per_cell = 1;                           ///< macroparticles
    std::optional<std::array<int, 3>> lattice;  ///< if the deck gives `per_cell` for each axis
    Start start = Start::random;
    bool tracer = false;           ///< test particles: they feel the fields, and deposit nothing
    std::vector<Point> positions;  ///< of single tracers, in place of a density; each is inside the box
};

/// A pulse that is in the box at the start, and travels along +x.
struct Laser {
    double a0 = 0, wavelength = 0;
    double duration = 0;          ///< the intensity's full width at half maximum
    std::optional<double> waist;  ///< the radius at which the field falls to 1/e, at the focus; or else a plane wave
    Point centre{};
    double focus = 0;         ///< the x of the focal plane
    double polarisation = 0;  ///< the angle from y towards z, in radians
    bool circular = false;
};

struct Mode {
    int component = 0;           ///< Ex, Ey, Ez, Bx, By, Bz
    std::array<int, 3> waves{};  ///< the wavelengths that fit in the box along each axis
    std::string name;            ///< such as "Ex_1" or "By_2_0"
};

struct Output {
    std::int64_t every = 0;              ///< steps between snapshots
    std::vector<std::string> fields;     ///< of "E", "B", "j" and "rho"
    std::vector<std::string> particles;  ///< names of species
    std::vector<Mode> modes;
};

struct Deck {
    std::string source;                 ///< its file, for messages
    std::string text;                   ///< as it was read
    std::vector<std::string> settings;  ///< overrides of the text's keys, each as "key = value"

    bool si = false;
    double reference_density = 1e24;  ///< per cubic metre: what normalised units mean in SI
    Solver solver = Solver::electromagnetic;
    bool float64 = false;
    int order = 1;  ///< of the shape function
    Pusher pusher = Pusher::boris;
    int smoothing = 0;  ///< passes of a binomial filter over the current and the charge
    Background background = Background::uniform;
    bool background_is_given = false;  ///< or else it is the default for the boundaries
    std::optional<int> stream_axis;    ///< along which a plasma drifts near c, and so needs the Cherenkov corrector
    bool deterministic = false;
    std::uint64_t seed = 0;

    int dimensions = 1;
    std::array<Axis, 3> axes;
    int absorber_cells = 12;  ///< the thickness of the PML outside each absorbing end

    double dt = 0;
    std::int64_t steps = 0;

    std::vector<Species> species;
    std::array<Formula, 6> initial, external;  ///< Ex to Bz
    std::vector<Laser> lasers;
    std::optional<double> window_start;  ///< the time from which the moving window travels along +x at c
    Output output;

    /// The deck's units in SI.
    [[nodiscard]] Units units_in_si() const { return si ? Units{} : normalised_in_si(skin_depth(reference_density)); }
    [[nodiscard]] double light_speed() const { return si ? si::c : 1; }
};

/// Each setting is "key = value", and replaces the deck's. Throws InputError, with the line and the key.
Deck read_deck(const std::filesystem::path& file, const std::vector<std::string>& settings = {});
Deck parse_deck(std::string_view text, const std::vector<std::string>& settings = {});

}  // namespace trine::particles
