#include "particles/deck/deck.h"

#include <locale>
#include <numbers>

#include "tests/support/backends.h"
#include "tests/support/files.h"

namespace trine::particles {
namespace {

using std::numbers::pi;
using test::throws;
using testing::ElementsAre;
using testing::Field;
using Settings = std::vector<std::string>;

constexpr std::string_view plain = R"([grid]
cells = [8, 4]
upper = [4, 4]
[time]
steps = 95
[species.electrons]
density = 1
)";

Deck with(const Settings& settings) { return parse_deck(plain, settings); }

/// A pulse that the plain deck accepts, and then the settings.
Settings lit(Settings settings) {
    settings.insert(settings.begin(), "laser.l = {a0 = 1, wavelength = 2, duration = 3, centre = 1}");
    return settings;
}

void expect_refusals(const std::vector<std::pair<Settings, std::string>>& cases) {
    for (const auto& refusal : cases) {
        EXPECT_THAT([&] { with(refusal.first); }, throws<InputError>(refusal.second)) << refusal.first.back();
    }
}

double value_of(const std::string& text, const Point& point = {}) {
    return Formula(text, {{"k", 2}}, "xy", "f")(point);
}

TEST(Formula, FollowsTheRulesOfMathematics) {
    EXPECT_EQ(value_of("k*x + y", {3, 4, 5}), 10);
    EXPECT_EQ(value_of("-x^2", {3}), -9);
    EXPECT_EQ(value_of("-3**2"), -9);
    EXPECT_EQ(value_of("2^3**2"), 512);
    EXPECT_EQ(value_of("k**-1"), 0.5);
    EXPECT_EQ(value_of("1.e2 + .5E+1 + 25e-1"), 107.5);
    EXPECT_DOUBLE_EQ(value_of("log(exp(3)) + log10(100)"), 5);
    EXPECT_EQ(value_of("max(x, 1) + min(y, 1) + mod(7, 4)", {3, 4}), 7);
    EXPECT_EQ(value_of("x >= 1 && y != 2 ? 5 : 6", {1, 3}), 5);
    EXPECT_EQ(value_of("(x <= 1) + (y == 2)", {1, 3}), 1);
    EXPECT_EQ(value_of("(0.5 && k) + (0.5 || 0)"), 2);
}

TEST(Formula, KnowsWhetherItVaries) {
    EXPECT_EQ(Formula("exp(k - 2)", {{"k", 2}}, "xyz", "f").constant(), 1);
    EXPECT_EQ(Formula("z", {}, "xyz", "f").constant(), std::nullopt);
}

TEST(Formula, ACopyOutlivesItsOriginal) {
    auto original = std::make_unique<Formula>("k*x", Constants{{"k", 2}}, grid_variables(1), "f");
    const Formula copy = *original;
    original.reset();
    EXPECT_EQ(copy({4}), 8);
    EXPECT_EQ(copy.source(), "f");
}

TEST(Formula, IgnoresTheLocale) {
    struct Comma : std::numpunct<char> {
        char do_decimal_point() const override { return ','; }
    };
    const std::locale before = std::locale::global(std::locale(std::locale::classic(), new Comma));
    EXPECT_EQ(value_of("1.5*k"), 3);
    EXPECT_EQ(with({"time.dt = 0.25"}).dt, 0.25);
    std::locale::global(before);
}

TEST(Formula, SaysWhatIsWrong) {
    const std::pair<std::string, std::string> cases[] = {
        {"2*kk", "f uses 'kk', which is not a constant or a function. The nearest is 'k'"},
        {"sqr(x)", "The nearest is 'sqrt'"},
        {"_pi", "uses '_pi'"},
        {"z", "f uses z, and a 2D grid has only x and y"},
        {"x = 1", "to compare, write '=='"},
        {"1,5", "the decimal mark is '.'"},
        {"(1 + x", "f cannot be read as a formula"},
        {"2k", "f cannot be read as a formula"},
        {"", "f cannot be read as a formula"},
        {"1/0", "f must be finite"},
        {"sqrt(x - 1)", "f is not finite at x = 0.5, y = 2"}};
    for (const auto& refusal : cases) {
        EXPECT_THAT([&] { value_of(refusal.first, {0.5, 2}); }, throws<InputError>(refusal.second)) << refusal.first;
    }
}

TEST(Deck, HasWorkingDefaults) {
    const Deck deck = with({});
    EXPECT_EQ(deck.dimensions, 2);
    EXPECT_DOUBLE_EQ(deck.dt, 0.95 / std::sqrt(5));
    EXPECT_TRUE(deck.axes[0].periodic() && deck.axes[1].periodic());
    EXPECT_EQ(deck.background, Background::uniform);
    EXPECT_EQ(deck.output.every, 10);
    EXPECT_THAT(deck.output.fields, ElementsAre("E", "B", "rho"));
    EXPECT_THAT(deck.output.particles, ElementsAre("electrons"));
    EXPECT_THAT(deck.output.modes, ElementsAre(Field(&Mode::name, "Ex_1")));
    EXPECT_THAT(with({"plasma.solver = electrostatic", "time.dt = 5"}).output.fields, ElementsAre("E", "rho"));
}

TEST(Deck, ReadsTheMethod) {
    const Deck deck = with({R"(plasma = {reference_density = 1e20, precision = "float64", order = 3, smoothing = 2})",
                            "plasma.pusher = higuera-cary", "plasma.background = matched",
                            "plasma.deterministic = true", "plasma.seed = 9007199254740993"});
    EXPECT_EQ(std::tuple(deck.reference_density, deck.float64, deck.order, deck.smoothing, deck.pusher, deck.background,
                         deck.deterministic, deck.seed),
              std::tuple(1e20, true, 3, 2, Pusher::higuera_cary, Background::matched, true, 9007199254740993U));
}

TEST(Deck, ConstantsUseOneAnotherInAnyOrder) {
    const Deck deck = with({"constants.a = 2*b", "constants.b = pi*mu0*epsilon0*c^2", "grid.lower = ['-a', '-pi']",
                            "grid.cells = ['0.3/0.1', '2^3']"});
    EXPECT_DOUBLE_EQ(deck.axes[0].lower, -2 * pi);
    EXPECT_EQ(deck.axes[1].lower, -pi);
    EXPECT_EQ(std::pair(deck.axes[0].cells, deck.axes[1].cells), std::pair(3, 8));
}

TEST(Deck, ASettingReplacesItsAlternativeKey) {
    EXPECT_EQ(with({"time.dt = 0.1", "time.end = 1.05"}).steps, 11);
    EXPECT_EQ(with({"time.dt = 0.01", "time.end = 0.07"}).steps, 7);  // the quotient is a little over 7
    EXPECT_THAT([] { parse_deck("[grid]\ncells = 4\nupper = 1\n[time]\nsteps = 1\nend = 2"); },
                throws<InputError>("deck:6: time.end and steps say the same thing"));
}

TEST(Deck, TheLimitOfTheStepIsInTheDecksUnits) {
    EXPECT_DOUBLE_EQ(with({"plasma.units = SI", "time.cfl = 1"}).dt, 1 / (si::c * std::sqrt(5)));
    EXPECT_THAT([] { with({"time.dt = 0.45"}); }, throws<InputError>("limit of light on this grid: dt = 0.44721359"));
}

TEST(Deck, ParticlesFollowTheFieldsBoundaries) {
    using enum ParticleBoundary;
    const Deck deck = with({"grid.fields = ['periodic', ['conducting', 'absorbing']]"});
    EXPECT_THAT(deck.axes[1].fields, ElementsAre(FieldBoundary::conducting, FieldBoundary::absorbing));
    EXPECT_THAT(deck.axes[0].particles, ElementsAre(periodic, periodic));
    EXPECT_THAT(deck.axes[1].particles, ElementsAre(absorbing, absorbing));
    EXPECT_EQ(deck.background, Background::none);
}

TEST(Deck, AWindowSetsTheEndsOfX) {
    const Deck deck = with({"window = {}", "grid.fields = absorbing", "grid.particles = reflecting"});
    EXPECT_EQ(deck.window_start, 0);
    EXPECT_THAT(deck.axes[0].fields, testing::Each(FieldBoundary::conducting));
    EXPECT_THAT(deck.axes[0].particles, testing::Each(ParticleBoundary::absorbing));
    EXPECT_THAT(deck.axes[1].fields, testing::Each(FieldBoundary::absorbing));
    EXPECT_THAT(deck.axes[1].particles, testing::Each(ParticleBoundary::reflecting));
    EXPECT_TRUE(with({"window.start = 2"}).axes[1].periodic());
}

TEST(Deck, KeepsSpeciesInTheFilesOrder) {
    const Deck deck = parse_deck(std::string(plain) + R"(per_cell = [3, 2]
        drift = [0, "y/8", 0]
        start = "quiet"
        [species.alpha]
        charge = 2
        positions = [[0, 1], [2, 3]])");
    ASSERT_THAT(deck.output.particles, ElementsAre("electrons", "alpha"));
    const Species &electrons = deck.species[0], &alpha = deck.species[1];
    EXPECT_EQ(std::tuple(electrons.per_cell, electrons.lattice, electrons.start, electrons.tracer),
              std::tuple(6, std::array{3, 2, 1}, Start::quiet, false));
    EXPECT_EQ(electrons.drift[1]({0, 2}), 0.25);
    EXPECT_EQ(std::pair(alpha.charge, alpha.tracer), std::pair(2.0, true));
    EXPECT_THAT(alpha.positions, ElementsAre(Point{0, 1}, Point{2, 3}));
}

TEST(Deck, ATemperatureBecomesAThermalSpread) {
    const Species normalised = with({"species.electrons = {mass = 4, temperature = [1, '1 + x', 0]}"}).species[0];
    EXPECT_EQ(normalised.thermal[0].constant(), 0.5);
    EXPECT_DOUBLE_EQ(normalised.thermal[1]({8}), 1.5);
    EXPECT_EQ(normalised.thermal[2].constant(), 0);
    const Species in_ev = with({"plasma.units = SI", "species.electrons.temperature = 51.099895069"}).species[0];
    for (const Formula& spread : in_ev.thermal) EXPECT_NEAR(spread({}), 0.01, 1e-12);
}

TEST(Deck, ReadsFieldsAndLasers) {
    const Deck deck = with(lit({"fields.B = [0, 'x', 0]", "external.E = [0, 0, 7]", "laser.l.waist = 1.5"}));
    EXPECT_EQ(deck.initial[4]({3}), 3);
    EXPECT_EQ(deck.external[2].constant(), 7);
    const Laser& laser = deck.lasers.at(0);
    EXPECT_EQ(std::tuple(laser.a0, laser.wavelength, laser.duration, laser.waist, laser.centre, laser.focus),
              std::tuple(1, 2, 3, 1.5, Point{1, 2}, 1));
    EXPECT_DOUBLE_EQ(with(lit({"laser.l.polarisation = z"})).lasers[0].polarisation, pi / 2);
    EXPECT_DOUBLE_EQ(with(lit({"laser.l.polarisation = 30"})).lasers[0].polarisation, pi / 6);
    EXPECT_TRUE(with(lit({"laser.l.polarisation = circular"})).lasers[0].circular);
}

TEST(Deck, NamesModes) {
    const std::vector<Mode> modes = with({"output.modes = {By = [[2, -1]], Ex = [1, 4]}"}).output.modes;
    ASSERT_THAT(modes,
                ElementsAre(Field(&Mode::name, "Ex_1"), Field(&Mode::name, "Ex_4"), Field(&Mode::name, "By_2_-1")));
    EXPECT_EQ(std::pair(modes[2].component, modes[2].waves), std::pair(4, std::array{2, -1, 0}));
}

TEST(Deck, AMisspeltKeyIsNotAMissingOne) {
    const std::tuple<std::string, std::string, std::string, std::string> cases[] = {
        {"cells", "cels", ":2: grid.cels is not a key", "The nearest is 'cells'"},
        {"[time]", "[tiem]", ":4: tiem is not a key", "The nearest is 'time'"},
        {"density", "Densty", ":7: species.electrons.Densty is not a key", "The nearest is 'density'"},
        {"steps = 95", "", ":4: time.steps is missing", "how long to run"},
        {"[time]\nsteps = 95", "", ": time.steps is missing", "how long to run"}};
    for (const auto& [right, wrong, place, cure] : cases) {
        std::string text(plain);
        const test::ScratchFile file(text.replace(text.find(right), right.size(), wrong), ".toml");
        EXPECT_THAT([&] { read_deck(file.path); }, throws<InputError>(file.path.string() + place));
        EXPECT_THAT([&] { read_deck(file.path); }, throws<InputError>(cure));
    }
}

TEST(Deck, RefusesABadMethod) {
    const std::string electrostatic = "plasma.solver = electrostatic", dt = "time.dt = 0.1";
    expect_refusals({{{"plasma.order = 4"}, "an override: plasma.order must be a whole number from 1 to 3, and is 4"},
                     {{"plasma.order = 1.5"}, "must be a whole number"},
                     {{"plasma.order = true"}, "must be a number"},
                     {{"plasma.smoothing = 65"}, "from 0 to 64"},
                     {{"plasma.seed = -1"}, "must be a whole number from 0"},
                     {{"plasma.units = si"}, "must be one of normalised, SI, and is 'si'"},
                     {{"plasma.deterministic = 1"}, "must be true or false"},
                     {{"plasma.units = SI", "plasma.reference_density = 1"}, "only for normalised units"},
                     {{"plasma.background = uniform", "window.start = 0"}, "cannot be uniform with a moving window"},
                     {{"constants = {a = 'b', b = 'a'}"}, "a circle of definitions among a, b"},
                     {{"constants.c = 1"}, "constants.c is built in"},
                     {{"constants.x = 1"}, "constants.x is built in"},
                     {{"constants.a = x"}, "cannot depend on x"},
                     {{"constants.a = nan"}, "must be finite"},
                     {{"time.cfl = 1.01"}, "past the stability limit"},
                     {{"time.dt = 0"}, "must be positive"},
                     {{"time.end = 1e300"}, "time.end must be from 0"},
                     {{electrostatic}, "time.dt is missing"},
                     {{electrostatic, "time.cfl = 0.5"}, "time.cfl is only for the electromagnetic solver"},
                     {{electrostatic, dt, "grid.fields = absorbing"}, "cannot be absorbing"},
                     {{electrostatic, dt, "fields.E = [1, 0, 0]"}, "fields is only for the electromagnetic"},
                     {lit({electrostatic, dt}), "laser is only for the electromagnetic"},
                     {{electrostatic, dt, "window.start = 0"}, "window is only for the electromagnetic"},
                     {{electrostatic, dt, "output.fields = j"}, "names j, which is only for the electromagnetic"}});
}

TEST(Deck, RefusesABadGrid) {
    const std::string nearly_full = "grid.cells = [32767, 32767]";
    EXPECT_EQ(with({nearly_full}).axes[0].cells, 32767);
    expect_refusals({{{"grid.cells = []"}, "one, two or three entries"},
                     {{"grid.cells = [8, 1]"}, "from 2 to"},
                     {{"grid.cells = [32768, 32768]"}, "fewer than 1073741824"},
                     {{nearly_full, "grid.fields = absorbing"}, "with any absorbers"},
                     {{"grid.upper = [4]"}, "an entry for each axis of the 2D grid, and has 1"},
                     {{"grid.lower = [0, 4]"}, "y runs from 4 to 4"},
                     {{"grid.upper = [1e-300, 1]"}, "makes cells 1.25e-301 wide along x"},
                     {{"grid.absorber_cells = 3"}, "from 4 to 256"},
                     {{"grid.fields = ['absorbing']"}, "an entry for each axis"},
                     {{"grid.fields = [['periodic', 'absorbing'], 'periodic']"}, "only one end of x"},
                     {{"grid.particles = reflecting"}, "periodic just where the fields are"},
                     {{"window.start = -1"}, "must not be negative"},
                     {{"window.start = 0", "grid.fields = periodic"}, "cannot be periodic along x"}});
}

TEST(Deck, RefusesBadSpecies) {
    expect_refusals({{{"species.'a/b'.density = 1"}, "must be named by a letter"},
                     {{"species.density = 1"}, "a species has a name"},
                     {{"species.ions.mass = 1836"}, "species.ions.density is missing"},
                     {{"species.electrons.density = -1"}, "must not be negative"},
                     {{"species.electrons.mass = m_e"}, "electron masses"},
                     {{"species.electrons.charge = -q_e"}, "elementary charges"},
                     {{"species.electrons.drift = 0.1"}, "three components"},
                     {{"species.electrons.drift = ['0.1*c', 0, 0]"}, "drift gives u = gamma v / c = 2.99792e+07"},
                     {{"species.electrons.thermal = [1, 2]"}, "one or three entries"},
                     {{"species.electrons.temperature = -1"}, "must not be negative"},
                     {{"species.electrons.per_cell = 0"}, "from 1 to 16777216"},
                     {{"species.electrons.per_cell = [4096, 4097]"}, "the most is 16777216"},
                     {{"species.electrons.positions = [[1, 1]]"}, "density cannot be given with positions"},
                     {{"species.one.positions = [[1, 4]]"}, "y = 4, outside the box"},
                     {{"species.one.positions = []"}, "at least one point"},
                     {{"species.one = {positions = [[1, 1]], tracer = false}"}, "cannot be false"}});
}

TEST(Deck, RefusesBadLasersAndOutput) {
    expect_refusals(
        {{{"laser.a0 = 1"}, "a laser has a name"},
         {lit({"laser.l.wavelength = 1"}), "must be over 1 to show"},
         {lit({"laser.l.duration = 20e-15"}), "less than one step"},
         {lit({"laser.l.centre = -1"}), "must start in the box"},
         {lit({"laser.l.focus = 2"}), "needs a waist"},
         {lit({"laser.l.polarisation = x"}), "lies along the laser's direction"},
         {lit({"grid = {cells = 8, upper = 4}", "laser.l.waist = 2"}), "needs a 2D or 3D grid"},
         {{"output.every = 0"}, "from 1 to"},
         {{"output.fields = ['E', 'E']"}, "names E twice"},
         {{"output.particles = ['ions']"}, "must be one of electrons, and is 'ions'"},
         {{"output.modes.ey = [1]"}, "The nearest is 'Ey'"},
         {{"output.modes.Ex = [5]"}, "from -4 to 4"},
         {{"output.modes.Ex = [1, 1]"}, "has Ex_1 twice"},
         {{"output.modes.Ex = [-4, -3, -2, -1, 0, 1, 2, 3, 4]", "output.modes.Ey = [-4, -3, -2, -1, 0, 1, 2, 3]",
           "output.modes.Ez = [-4, -3, -2, -1, 0, 1, 2, 3]", "output.modes.Bx = [-4, -3, -2, -1, 0, 1, 2, 3]"},
          "at most 32"}});
}

}  // namespace
}  // namespace trine::particles
