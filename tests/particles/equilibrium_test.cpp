#include <numbers>
#include <regex>

#include "particles/tokamak/geqdsk.h"
#include "particles/tokamak/surfaces.h"
#include "tests/particles/geqdsk_writer.h"
#include "tests/support/backends.h"
#include "tests/support/files.h"

namespace trine::tokamak {
namespace {

using std::numbers::pi;
using test::geqdsk_text, test::GeqdskStyle, test::measured, test::ScratchFile, test::throws;
using testing::Contains, testing::ElementsAre, testing::HasSubstr, testing::IsEmpty;

template <class Function>
BicubicSpline spline_of(Knots x, Knots y, Function function) {
    std::vector<double> values;
    for (int j = 0; j < y.count; ++j) {
        for (int i = 0; i < x.count; ++i) values.push_back(function(x.at(i), y.at(j)));
    }
    return {x, y, values};
}

TEST(Spline, IsExactForACubicEvenBeyondItsKnots) {
    const auto cubic = [](double x) { return 2 - x + 3 * x * x - 0.5 * x * x * x; };
    for (const int count : {4, 5, 12}) {
        const Spline spline = Spline::of({-1, 2, count}, cubic);
        for (const double x : {-1.5, -1.0, 0.3, 1.9, 2.0, 2.5}) {
            EXPECT_NEAR(spline(x), cubic(x), 1e-11) << count;
            EXPECT_NEAR(spline.slope(x), -1 + 6 * x - 1.5 * x * x, 1e-11) << count;
        }
    }
}

TEST(Spline, ConvergesAtFourthOrder) {
    const auto error_with = [](int count) {
        const Spline spline = Spline::of({0, 2, count}, [](double x) { return std::exp(x); });
        double error = 0;
        for (int i = 0; i <= 1000; ++i) error = std::max(error, std::abs(spline(i / 500.0) - std::exp(i / 500.0)));
        return error;
    };
    EXPECT_NEAR(std::log2(error_with(33) / error_with(65)), 4, 0.1);
}

TEST(Spline, IsExactForABicubicWithItsDerivatives) {
    const BicubicSpline spline =
        spline_of({0, 2, 5}, {-1, 2, 8}, [](double x, double y) { return x * x * x * y * y + y * y * y - x; });
    for (const auto& [x, y] : {std::pair{0.3, 1.7}, {2.0, -1.0}, {-0.2, 2.3}}) {
        const BicubicSpline::Jet jet = spline(x, y);
        EXPECT_NEAR(jet.value, x * x * x * y * y + y * y * y - x, 1e-10);
        EXPECT_NEAR(jet.x, 3 * x * x * y * y - 1, 1e-10);
        EXPECT_NEAR(jet.y, 2 * x * x * x * y + 3 * y * y, 1e-10);
        EXPECT_NEAR(jet.xx, 6 * x * y * y, 1e-10);
        EXPECT_NEAR(jet.xy, 6 * x * x * y, 1e-10);
        EXPECT_NEAR(jet.yy, 2 * x * x * x + 6 * y, 1e-10);
    }
}

Equilibrium read(const std::string& text, ToroidalDirection direction = {}) {
    return read_geqdsk(ScratchFile(text, ".geqdsk").path, direction);
}

double cyclone_q(double radius) { return 0.86 - 0.16 * radius + 2.52 * radius * radius; }

void expect_cyclone(const FluxSurfaces& surfaces) {
    EXPECT_NEAR(surfaces.minor_radius(), 0.36, 1e-6);
    for (const double radius : {0.2, 0.5, 0.9}) {
        EXPECT_NEAR(surfaces.q(radius) / cyclone_q(radius), 1, 1e-4) << radius;
        for (const double angle : {0.4, 1.6, 3.0, -2.0}) {
            const double r = 0.36 * radius, x = r * std::cos(angle), Z = r * std::sin(angle);
            const double straight = std::atan2(std::sqrt(1 - r * r) * Z, x + r * r);
            EXPECT_NEAR(surfaces.radius_of(PoloidalPoint{1 + x, Z}), radius, 1e-5);
            EXPECT_NEAR(surfaces.point(radius, angle).Z, Z, 1e-5);
            EXPECT_NEAR(surfaces.area_element(radius, angle) / (0.36 * r), 1, 1e-3);
            EXPECT_NEAR(std::remainder(surfaces.straight_angle({1 + x, Z}) - straight, 2 * pi), 0, 1e-4);

            const double g = 1 / (cyclone_q(radius) * std::sqrt(1 - r * r));
            EXPECT_THAT(
                surfaces.equilibrium().field({1 + x, Z}),
                testing::Pointwise(testing::DoubleNear(1e-5), {-Z * g / (1 + x), 1 / (1 + x), x * g / (1 + x)}));
        }
    }
}

TEST(FluxSurfaces, MatchTheClosedFormsOfCircles) {
    expect_cyclone(FluxSurfaces(circular_equilibrium(0.36, cyclone_q)));
}

TEST(FluxSurfaces, MatchThemFromAFileToo) {
    expect_cyclone(FluxSurfaces(read(geqdsk_text(circular_equilibrium(0.36, cyclone_q)))));
}

struct Machine {
    const char* name;
    PoloidalPoint axis;
    std::array<double, 4> q;
    double toroidal;  ///< F on the axis
    std::size_t warnings;
};

class RealEquilibrium : public testing::TestWithParam<Machine> {
protected:
    void SetUp() override {
        const auto file = test::outside_data(fmt::format("particles/geqdsk/{}.geqdsk", GetParam().name));
        REQUIRE_FILE(file);
        equilibrium = read_geqdsk(file);
    }

    Equilibrium equilibrium;
};

INSTANTIATE_TEST_SUITE_P(
    , RealEquilibrium,
    testing::Values(
        Machine{"diiid_145419_efit", {1.746087, -0.008817}, {1.3034, 1.8826, 2.4782, 3.5476}, -3.199977, 0},
        Machine{"sparc_dn_freegs", {1.890303, -0.000008}, {0.9851, 1.1665, 1.6539, 3.1427}, 23.614585, 0},
        Machine{"compassu_baseline_fiesta", {0.908913, 0.014407}, {0.8571, 1.0629, 1.4776, 2.5343}, 4.739117, 1}),
    [](const auto& test) { return test.param.name; });

TEST_P(RealEquilibrium, HasItsAxisAndSafetyFactor) {
    const Machine& machine = GetParam();
    const double metres = equilibrium.metres;
    EXPECT_LT(measured("axis error", std::hypot(metres - machine.axis.R, equilibrium.axis.Z * metres - machine.axis.Z)),
              1e-3);
    EXPECT_NEAR(equilibrium.toroidal(0) * equilibrium.tesla * metres, machine.toroidal, 1e-6);
    EXPECT_EQ(equilibrium.warnings.size(), machine.warnings);

    // Ip is positive in each, so q and F have opposite signs.
    const std::array fluxes = {0.25, 0.5, 0.75, 0.95};
    for (int i = 0; i < 4; ++i)
        EXPECT_NEAR(equilibrium.safety_factor(fluxes[i]) / std::copysign(machine.q[i], -machine.toroidal), 1, 0.005);
}

/// One step in phi along a field line, by the midpoint rule.
PoloidalPoint follow(const Equilibrium& equilibrium, PoloidalPoint from, double step) {
    const auto moved = [&](PoloidalPoint at, double by) {
        const std::array<double, 3> field = equilibrium.field(at);
        return PoloidalPoint{from.R + by * at.R * field[0] / field[1], from.Z + by * at.R * field[2] / field[1]};
    };
    return moved(moved(from, step / 2), step);
}

TEST_P(RealEquilibrium, HasFieldLinesThatAreStraightInTheStraightAngle) {
    const FluxSurfaces surfaces(equilibrium);
    constexpr int steps = 4000;
    double worst = 0;
    for (const double radius : {0.2, 0.5, 0.8, 0.9}) {
        PoloidalPoint at = surfaces.point(radius, 0);
        for (int i = 1; i <= steps; ++i) {
            at = follow(equilibrium, at, 2 * pi * surfaces.q(radius) / steps);
            worst = std::max(worst, std::abs(std::remainder(surfaces.straight_angle(at) - 2 * pi * i / steps, 2 * pi)));
        }
    }
    EXPECT_LT(measured("bend in radians", worst), 1e-3);
}

/// Ellipses about (1, 0.1), half again as high as wide, which a spline of any size holds exactly.
Equilibrium ellipses(double current_sign = 1, double field_sign = 1) {
    Equilibrium result;
    result.flux = spline_of({0.6, 1.5, 4}, {-0.5, 0.8, 4}, [&](double R, double Z) {
        return -0.4 * current_sign * (std::pow(R - 1, 2) + std::pow((Z - 0.1) / 1.5, 2));
    });
    result.edge_flux = -0.4 * current_sign * 0.3 * 0.3;
    result.toroidal = Spline::of({0, 1, 4}, [&](double x) { return field_sign * (1 - 0.1 * x); });
    result.axis = {1, 0.1};
    result.wall = {{0.65, -0.4}, {1.4, -0.4}, {1.4, 0.7}, {0.65, 0.7}};
    return result;
}

/// F starts on line 6, psi on line 14, q on line 34, and the outlines' sizes are on line 36.
std::string small_file(GeqdskStyle style = {}, const Equilibrium& equilibrium = ellipses()) {
    style.columns = 9;
    style.rows = 11;
    return geqdsk_text(equilibrium, style);
}

const std::string& plain_file() {
    static const std::string text = small_file();
    return text;
}

std::string replaced(const std::string& text, const char* pattern, const char* with) {
    return std::regex_replace(text, std::regex(pattern), with);
}

std::size_t start_of_line(const std::string& text, int line) {
    std::size_t start = 0;
    while (--line > 0) start = text.find('\n', start) + 1;
    return start;
}

std::string with_line(int line, const std::string& with, std::string text = plain_file()) {
    const std::size_t start = start_of_line(text, line);
    return text.replace(start, text.find('\n', start) - start, with);
}

std::string with_number(int line, int field, std::string_view with, std::string text = plain_file()) {
    return text.replace(start_of_line(text, line) + 16 * std::size_t(field), 16, fmt::format("{:>16}", with));
}

std::string before_line(int line) { return plain_file().substr(0, start_of_line(plain_file(), line)); }

void expect_same_field(const Equilibrium& actual, const Equilibrium& expected = ellipses()) {
    EXPECT_NEAR(actual.metres, 1.67, 1e-7);
    EXPECT_NEAR(actual.tesla, 2, 1e-7);
    EXPECT_NEAR(actual.axis.Z, expected.axis.Z, 1e-7);
    EXPECT_NEAR(actual.edge_flux, expected.edge_flux, 1e-7);
    for (const PoloidalPoint at : {PoloidalPoint{1.2, 0.3}, {0.8, 0}, {1.45, 0.7}})
        EXPECT_THAT(actual.field(at), testing::Pointwise(testing::DoubleNear(1e-7), expected.field(at)));
}

/// Returns what it read, which must be the ellipses with just one warning.
Equilibrium read_with_warning(const std::string& text, const std::string& warning) {
    SCOPED_TRACE(warning);
    Equilibrium equilibrium = read(text);
    expect_same_field(equilibrium);
    EXPECT_THAT(equilibrium.warnings, ElementsAre(HasSubstr(warning)));
    return equilibrium;
}

TEST(Geqdsk, GivesTheSafetyFactorAndCurrentOfEllipses) {
    const Equilibrium equilibrium = read(plain_file());
    EXPECT_NEAR(equilibrium.safety_factor(0.25), -0.975 * 1.5 / (0.8 * std::sqrt(1 - 0.15 * 0.15)), 1e-6);
    EXPECT_NEAR(equilibrium.field({1.45, 0.1})[1], 0.9 / 1.45, 1e-8);  // F keeps its last value

    // Near the axis the current density is minus the Laplacian of psi.
    const double area = pi * 1.5 * 0.003 * 0.003, density = 0.8 * (1 + 1 / 2.25);
    EXPECT_NEAR(enclosed_current(equilibrium, trace_surface(equilibrium, 1e-4, 256)) / (area * density), 1, 1e-3);
}

TEST(Geqdsk, IsReadHoweverItIsSpelt) {
    const std::string& plain = plain_file();
    const std::vector<std::pair<const char*, std::string>> spellings = {
        {"plain", plain},
        {"plus signs", small_file({.number = "{:+.9e}"})},
        {"no blanks or plus signs", small_file({.number = "{:.9E}"})},
        {"no exponents", small_file({.number = "\t{:.10f}", .per_line = 1})},
        {"long lines", small_file({.number = " {}", .per_line = 1000})},
        {"D exponents", replaced(plain, "E([+-])", "D$1")},
        {"exponents without a letter", replaced(plain, "E([+-])", "$010")},
        {"underflow", with_number(8, 0, "0.1-400")},
        {"Windows", "\xEF\xBB\xBF" + replaced(plain, "\n", "\r\n")},
        {"blank lines", "\n" + replaced(plain, "\n", " \n\n")},
        {"a short title", with_line(1, "9 11")},
        {"a long title",
         with_line(1, "Fiesta V: 8.10 2018 8 20 #145419 2100ms, refitted with kinetic profiles 3 9\t11")},
        {"narrow counts", with_line(36, "129 5")},
        {"what follows the limiter", plain + "0 0 0\n &OUT1\n ISHOT = 145419\n /\n"},
        {"no last newline", plain.substr(0, plain.size() - 1)},
        {"q at a separatrix", with_number(35, 3, "Infinity")},
        {"a field far from the plasma", with_number(3, 4, "22.49", with_number(2, 2, "1"))},
    };
    for (const auto& [name, text] : spellings) {
        SCOPED_TRACE(name);
        const Equilibrium equilibrium = read(text);
        expect_same_field(equilibrium);
        EXPECT_THAT(equilibrium.warnings, IsEmpty());
        ASSERT_EQ(equilibrium.wall.size(), 4);
        EXPECT_NEAR(equilibrium.wall[3].Z, 0.7, 1e-7);
    }
}

TEST(Geqdsk, SeparatesSizesThatTouch) {
    const std::string tall = geqdsk_text(ellipses(), {.columns = 4, .rows = 1025});
    EXPECT_EQ(read(tall).flux.y().count, 1025);
    EXPECT_EQ(read(geqdsk_text(ellipses(), {.columns = 1025, .rows = 4})).flux.x().count, 1025);

    const std::string fine = small_file({.limiter = trace_surface(ellipses(), 1.2, 1200)});
    EXPECT_EQ(read(with_line(36, " 1291200", fine)).wall.size(), 1200);
}

TEST(Geqdsk, GivesOneFieldInEveryConvention) {
    for (const auto& [current, field] : {std::pair{1, 1}, {1, -1}, {-1, 1}, {-1, -1}}) {
        for (const double factor : {1.0, -1.0, 2 * pi, -2 * pi}) {
            SCOPED_TRACE(fmt::format("Ip {}, F {}, psi times {}", current, field, factor));
            const std::string text = small_file({.flux_factor = factor, .axis_flux = 0.3}, ellipses(current, field));
            const Equilibrium equilibrium = read(text), reversed = read(text, ToroidalDirection::clockwise);
            expect_same_field(equilibrium, ellipses(current, field));
            expect_same_field(reversed, ellipses(-current, -field));
            EXPECT_LT(current * equilibrium.field({1.2, 0.1})[2], 0);  // the right-hand rule
            EXPECT_THAT(equilibrium.assumed,
                        ElementsAre(HasSubstr(" anticlockwise"), HasSubstr(std::abs(factor) > 1 ? "whole" : "Wb/rad")));
            EXPECT_THAT(reversed.assumed, Contains(HasSubstr(" clockwise")));
        }
    }
}

TEST(Geqdsk, TrustsTheFluxAndWarnsOfWhatDisagrees) {
    read_with_warning(small_file({.axis_flux = 0.4, .swaps_fluxes = true}), "boundary is taken at 0.1991");
    read_with_warning(with_number(3, 3, "0"), "as 0 and 0 and again as 0 and -0.2008");
    read_with_warning(with_number(5, 2, "0"), "and again as 0 and 0");
    read_with_warning(with_number(3, 0, "0", with_number(4, 3, "0")), "psi has it at (1.67, 0.167) m");
    read_with_warning(small_file({.q_factor = 2}), "the file's q is");
    read_with_warning(small_file({.boundary = trace_surface(ellipses(), 0.8, 32)}), "normalised flux of 0.8 ");
    read_with_warning(small_file({.flux_factor = 2 * pi, .current_factor = 1e-6}), "A but psi holds");
    EXPECT_THAT(read_with_warning(small_file({.current_factor = 0}), "Ip is 0 A").assumed,
                ElementsAre(testing::_, HasSubstr("current is positive"), HasSubstr("fits the file's q")));
}

TEST(Geqdsk, HasTheBoundaryForAWallIfThereIsNoLimiter) {
    const Outline none, point = {{0.7, 0}}, line = {{0.7, 0}, {0.8, 0}, {0.9, 0}}, zeros(5);
    const std::vector<std::pair<Equilibrium, std::size_t>> cases = {
        {read(small_file({.limiter = none})), 128},
        {read(small_file({.limiter = point})), 128},
        {read_with_warning(small_file({.limiter = line}), "limiter does not go round the axis"), 128},
        {read_with_warning(small_file({.limiter = zeros}), "limiter does not go round the axis"), 128},
        {read_with_warning(small_file({.boundary = zeros, .limiter = none}), "boundary does not go round"), 256},
        {read(small_file({.boundary = none, .limiter = none})), 256},
        {read(before_line(36)), 256}};
    for (const auto& [equilibrium, points] : cases) {
        EXPECT_THAT(equilibrium.assumed, Contains(HasSubstr("the wall is the plasma's boundary")));
        EXPECT_EQ(equilibrium.wall.size(), points);
        for (const PoloidalPoint at : equilibrium.wall) ASSERT_NEAR(equilibrium.normalised_flux(at), 1, 1e-6);
    }
}

TEST(Geqdsk, CutsALimiterAtTheGrid) {
    const Outline limiter = {{0.65, -0.4}, {1.4, -0.4}, {1.4, -0.4}, {2.4, 0.1}, {1.4, 0.6}, {0.65, 0.6}};
    std::vector<double> wall;
    for (const PoloidalPoint at : read_with_warning(small_file({.limiter = limiter}), "limiter leaves the grid").wall)
        wall.insert(wall.end(), {at.R, at.Z});
    EXPECT_THAT(wall, testing::Pointwise(testing::DoubleNear(1e-7),
                                         {0.65, -0.4, 1.4, -0.4, 1.5, -0.35, 1.5, 0.55, 1.4, 0.6, 0.65, 0.6}));
}

TEST(Geqdsk, IsRefusedWithTheLineAndTheCause) {
    std::string flat = plain_file();
    for (int line = 14; line < 34; ++line) flat = with_line(line, line < 33 ? "1 1 1 1 1" : "1 1 1 1", flat);
    const std::vector<std::pair<std::string, const char*>> cases = {
        {"", ":1: the file is empty"},
        {std::string("9\0", 2), "is binary, or UTF-16 without a byte-order mark"},
        {with_line(1, "EFIT 129"), ":1: a G-EQDSK file's first line must end with the grid's size"},
        {with_line(1, "3 9 -11"), ":1: the grid has 9 x -11 points, but needs 4 to 2049"},
        {with_line(1, "3 1000000 1000000"), ":1: the grid has 1000000 x 1000000 points"},
        {with_line(1, "3 2049 2049"), "the file ends in F, after"},
        {with_line(1, "3 9 10"), ":34: expected the numbers of boundary and limiter points"},
        {with_line(1, "3 11 9"), ":38: expected the numbers of boundary and limiter points"},
        {with_line(20, ""), ":37: expected the numbers of boundary and limiter points"},
        {with_line(36, "129 -5"), ":36: expected the numbers of boundary and limiter points, but found '-5'"},
        {with_line(36, "129 2000000000"), ":90: the file ends in the limiter, after 10 of its 4000000000 numbers"},
        {before_line(4), ":3: the file ends in the header"},
        {before_line(20), ":19: the file ends in psi, after 30 of its 99 numbers"},
        {before_line(35), ":34: the file ends in q"},
        {before_line(36) + "129", ":36: the file ends before the number of the limiter's points"},
        {before_line(40), ":39: the file ends in the boundary"},
        {with_number(15, 1, "NaN"), ":15: number 7 of psi is not finite"},
        {with_number(6, 1, "1E+999"), ":6: number 2 of F is not finite"},
        {with_number(15, 0, "****************"), ":15: '****************"},
        {with_number(2, 0, "1,503E+00"), ":2: '1,503E+00' in the grid's extent is not a number"},
        {with_number(2, 0, "1.5.3"), ":2: '1.5.3' in the grid's extent is not a number"},
        {with_number(2, 1, "0"), ":2: the grid is 1.503 by 0 m"},
        {with_number(2, 3, "-1"), ":2: the grid starts at R = -1 m"},
        {with_number(6, 0, "0"), ":6: F is 0 on the axis"},
        {with_number(6, 2, "3.3E+30"), ":6: F reaches 3.3e+30 T m"},
        {flat, ":3: psi has no maximum or minimum near the axis"},
        {with_number(3, 2, "7", with_number(4, 1, "7", with_number(3, 3, "8", with_number(5, 2, "8")))),
         ":3: the header has psi go from 7 on the axis to 8"},
        {with_number(3, 3, "-9"), ":3: the flux surfaces inside the boundary, psi = -9, are not closed"},
        {small_file({.current_factor = 30, .q_factor = 2}), ":4: Ip is"},
    };
    for (const auto& [text, message] : cases) {
        const ScratchFile file(text, ".geqdsk");
        EXPECT_THAT([&] { read_geqdsk(file.path); },
                    testing::AllOf(throws<InputError>(message), throws<InputError>(file.path)));
    }
    EXPECT_THAT([] { read_geqdsk("absent.geqdsk"); }, throws<InputError>("cannot open absent.geqdsk"));
    EXPECT_THAT([] { read_geqdsk("."); }, throws<InputError>("is a folder"));
}

TEST(Geqdsk, IsKnownByItsContentOrItsEnding) {
    EXPECT_TRUE(looks_like_geqdsk(ScratchFile(plain_file(), ".02100").path));
    EXPECT_TRUE(looks_like_geqdsk(ScratchFile("damaged", ".EQDSK").path));
    EXPECT_FALSE(looks_like_geqdsk(ScratchFile("# cells 64 64\n[grid]\n", ".toml").path));
    EXPECT_FALSE(looks_like_geqdsk("absent.xml"));
}

}  // namespace
}  // namespace trine::tokamak
