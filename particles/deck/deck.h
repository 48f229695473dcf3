// What a plasma deck says, in its own units. docs/plasma.md describes each key.
#pragma once

#include <complex>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <vector>

#include "particles/deck/bunch.h"
#include "particles/deck/collisions.h"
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

/// A face of the box.
struct Wall {
    static constexpr int count = 6;
    int axis = 0, end = 0;

    static Wall at(int index) { return {index / 2, index % 2}; }
    [[nodiscard]] int index() const { return 2 * axis + end; }
    /// The inward normal's component along the axis.
    [[nodiscard]] int inward() const { return end == 0 ? 1 : -1; }
    [[nodiscard]] std::string name() const { return "xyz"[axis] + std::string(end == 0 ? "_lower" : "_upper"); }
};

struct MomentumDistribution {
    std::array<Formula, 3> drift, thermal;  ///< the mean and the standard deviation of u = gamma v / c
    bool has_temperature = false;           ///< if so, `thermal` is sqrt(T / m c^2) in the drift's frame

    [[nodiscard]] Point drift_at(const Point& point) const {
        return {drift[0](point), drift[1](point), drift[2](point)};
    }
    /// The drift velocity along x, over c, if it is the same everywhere.
    [[nodiscard]] std::optional<double> common_speed() const;
};

/// Tunnel ionisation of one charge state. Each higher state is a species too.
struct FieldIonisation {
    std::vector<double> energies;  ///< in eV, of this state and of the higher ones
    int next_state = 0;            ///< that species; the still higher states follow it
    int electrons = 0;             ///< the species that receives them
};

struct Species : MomentumDistribution {
    std::string name;
    double charge = -1, mass = 1;  ///< in elementary charges and electron masses
    Formula density;
    int per_cell = 1;                           ///< macroparticles
    std::optional<std::array<int, 3>> lattice;  ///< if the deck gives `per_cell` for each axis
    Start start = Start::random;
    bool tracer = false;           ///< test particles: they feel the fields, and deposit nothing
    std::vector<Point> positions;  ///< of single tracers, in place of a density; each is inside the box
    std::optional<Bunch> bunch;    ///< in place of a density
    std::optional<FieldIonisation> ionisation;
    bool has_source = false;  ///< whether injection or ionisation adds particles to it
    int level = 0;            ///< of a charge state that field ionisation makes: the electrons that it has lost
};

/// Particles that enter through a wall.
struct Injection : MomentumDistribution {
    int species = 0;
    Wall wall;
    Formula flux;         ///< of position and time
    double per_step = 1;  ///< macroparticles, for each cell of the wall

    /// The typical velocity through a point of the wall, over c.
    [[nodiscard]] double entry_speed(const Point& point) const;
};

struct GaussianBeam {
    double a0 = 0, wavelength = 0;
    std::optional<double> waist;  ///< the radius at which the field falls to 1/e, at the focus; or else a plane wave
    double polarisation = 0;      ///< the angle from the first transverse axis towards the second, in radians
    bool circular = false;

    /// The Jones vector: the field's complex amplitudes along the two transverse axes.
    [[nodiscard]] std::array<std::complex<double>, 2> jones_vector() const;
};

/// The transverse axes of a beam along that unit vector. They are y and z for a beam along x.
std::array<Point, 2> transverse_axes(const Point& direction);

/// A pulse that is in the box at the start, and travels along +x.
struct Laser : GaussianBeam {
    double duration = 0;  ///< the intensity's full width at half maximum
    Point centre{};
    double focus = 0;  ///< the x of the focal plane
};

/// A beam that enters through a wall.
struct WallLaser : GaussianBeam {
    std::string name;
    Wall wall;
    Point direction{};  ///< a unit vector
    Point focus{};
    Formula envelope;  ///< of the field, in time, where the beam's axis meets the wall

    /// From the wall, along the beam's axis.
    [[nodiscard]] double distance_to_focus(const std::array<Axis, 3>& axes) const;
    /// 0 for a plane wave.
    [[nodiscard]] double radius_at_wall(const std::array<Axis, 3>& axes) const;
};

/// A current density that the deck prescribes: a profile times an envelope in time.
struct ImpressedCurrent {
    std::string name;
    std::array<Formula, 3> density;
    Formula envelope;
};

/// A conducting wall at a prescribed potential.
struct Electrode {
    Wall wall;
    Formula potential;  ///< of time
};

struct Mode {
    int component = 0;           ///< Ex, Ey, Ez, Bx, By, Bz
    std::array<int, 3> waves{};  ///< the wavelengths that fit in the box along each axis
    std::string name;            ///< such as "Ex_1" or "By_2_0"
};

enum class Moment { density, current, temperature };

/// A field that is a moment of one species' distribution.
struct MomentField {
    int species = 0;
    Moment moment{};
    int axis = 0;  ///< of the current
};

struct HistogramAxis {
    std::string text;  ///< the formula, as written
    Formula quantity;  ///< of a particle
    int bins = 0;
    double lower = 0, upper = 0;
};

struct Histogram {
    std::string name;
    int species = 0;
    std::vector<HistogramAxis> axes;
    Formula weight;  ///< of a particle, as a factor on its own
};

struct Probe {
    std::string name;
    Point position{};
};

struct Track {
    int species = 0;
    std::uint32_t id = 0;
};

struct Output {
    std::int64_t every = 0;              ///< steps between snapshots
    std::vector<std::string> fields;     ///< of "E", "B", "j", "rho", "phi", and moments such as "ions_density"
    std::vector<std::string> particles;  ///< names of species
    std::vector<Mode> modes;
    std::int64_t average_steps = 1, average_stride = 1;  ///< the steps before a snapshot that its moments average
    std::vector<Histogram> histograms;
    std::vector<Probe> probes;
    std::vector<Track> tracks;
    bool balance = false;  ///< whether the history has the energy and the charge that enter and leave
};

struct Deck {
    static constexpr int max_order = 3, max_smoothing = 64;

    std::string source;                                  ///< its file, for messages
    std::string text;                                    ///< as it was read
    std::vector<std::string> settings;                   ///< overrides of the text's keys, each as "key = value"
    std::map<std::string, std::filesystem::path> files;  ///< the others that it names, by their keys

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
    std::vector<WallLaser> wall_lasers;
    std::vector<ImpressedCurrent> currents;
    std::vector<Electrode> electrodes;
    std::vector<Injection> injections;
    std::vector<Gas> gases;
    std::vector<GasCollision> gas_collisions;
    std::vector<CoulombCollision> coulomb_collisions;
    std::optional<double> window_start;  ///< the time from which the moving window travels along +x at c
    Output output;

    /// The deck's units in SI.
    [[nodiscard]] Units units_in_si() const { return si ? Units{} : normalised_in_si(skin_depth(reference_density)); }
    [[nodiscard]] double light_speed() const { return si ? si::c : 1; }
    /// m_e c^2, in the unit of the deck's temperatures.
    [[nodiscard]] double rest_energy() const { return si ? si::electron_rest_energy : 1; }
    /// What a name such as "ions_density" or "ions_jx" stands for.
    [[nodiscard]] std::optional<MomentField> find_moment(std::string_view name) const;
};

/// How to reach the files that a deck names.
struct DeckFiles {
    /// The file that a key names. By default the name is a path from the deck's folder.
    std::function<std::filesystem::path(const std::string& key, const std::string& name)> locate;
    /// The library has no HDF5, so only the programs give this.
    std::function<ParticleList(const std::filesystem::path&, const ParticleFileChoice&)> read_openpmd;
};

/// Each setting is "key = value", and replaces the deck's. Throws InputError, with the line and the key.
Deck read_deck(const std::filesystem::path& file, const std::vector<std::string>& settings = {},
               const DeckFiles& files = {});
Deck parse_deck(std::string_view text, const std::vector<std::string>& settings = {});

}  // namespace trine::particles
