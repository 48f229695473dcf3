// From a G-EQDSK file's numbers to an equilibrium: the axis, the signs, the units and the wall.
#include "particles/tokamak/geqdsk.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "foundation/error.h"
#include "foundation/text/endings.h"
#include "particles/tokamak/geqdsk_records.h"

namespace trine::tokamak {
namespace {

using Landmarks = GeqdskRecords::Landmarks;

constexpr double mu_0 = 2e-7 * full_turn;
constexpr int traced_points = 256;

bool is_on(const Knots& knots, double x) { return knots.first <= x && x <= knots.last; }

/// A maximum or a minimum, by Newton's method with steps of at most two cells.
std::optional<PoloidalPoint> find_extremum(const BicubicSpline& psi, PoloidalPoint at) {
    for (int i = 0; i < psi.x().count + psi.y().count + 20; ++i) {
        if (!is_on(psi.x(), at.R) || !is_on(psi.y(), at.Z)) break;
        const BicubicSpline::Jet jet = psi(at.R, at.Z);
        const double determinant = jet.xx * jet.yy - jet.xy * jet.xy;
        const double dR = (jet.xy * jet.y - jet.yy * jet.x) / determinant;
        const double dZ = (jet.xy * jet.x - jet.xx * jet.y) / determinant;
        const double cells = std::hypot(dR / psi.x().spacing(), dZ / psi.y().spacing());
        if (cells < 1e-9) return determinant > 0 && at.R > 0 ? std::optional(at) : std::nullopt;
        const double share = std::min(1.0, 2 / cells);
        at = {at.R + share * dR, at.Z + share * dZ};
    }
    return std::nullopt;
}

/// The one of a header's two fluxes that is not the axis's, in whichever order it has them.
std::optional<double> boundary_flux_in(const Landmarks& stated, double axis_flux) {
    double near = stated.axis_flux, far = stated.boundary_flux;
    if (std::abs(far - axis_flux) < std::abs(near - axis_flux)) std::swap(near, far);
    return std::abs(near - axis_flux) < 0.1 * std::abs(far - axis_flux) ? std::optional(far) : std::nullopt;
}

/// Returns 1 or 2 pi, if the ratio is within the given factor of either.
std::optional<double> one_or_two_pi(double ratio, double factor) {
    for (const double candidate : {1.0, full_turn}) {
        if (ratio > candidate / factor && ratio < candidate * factor) return candidate;
    }
    return std::nullopt;
}

class Interpreter {
public:
    Interpreter(const std::filesystem::path& file, ToroidalDirection direction)
        : file_(file.string()), records_(read_geqdsk_records(file)), direction_(direction) {}

    Equilibrium run() && {
        found_ = find_landmarks();
        compare_with_header();
        set_toroidal_field();
        set_flux(1);
        if (const double radians = radians_in_flux(); radians != 1) set_flux(radians);
        compare_with_boundary();
        set_wall();
        return std::move(result_);
    }

private:
    template <class... Values>
    [[nodiscard]] InputError error(int line, fmt::format_string<Values...> message, Values&&... values) const {
        return input_error("{}:{}: {}", file_, line, fmt::format(message, std::forward<Values>(values)...));
    }

    template <class... Values>
    void warn(fmt::format_string<Values...> message, Values&&... values) {
        result_.warnings.push_back(fmt::format(message, std::forward<Values>(values)...));
    }

    /// The sign of the file's toroidal components along the phi of a right-handed (R, phi, Z).
    [[nodiscard]] double toroidal_sign() const { return direction_ == ToroidalDirection::anticlockwise ? 1 : -1; }

    [[nodiscard]] Landmarks find_landmarks() const {
        const BicubicSpline psi(records_.R, records_.Z, records_.flux);
        const PoloidalPoint middle = {(records_.R.first + records_.R.last) / 2,
                                      (records_.Z.first + records_.Z.last) / 2};
        std::optional<double> unmatched;
        for (const PoloidalPoint start : {records_.first.axis, records_.copy.axis, middle}) {
            const auto axis = find_extremum(psi, start);
            if (!axis) continue;
            const double flux = psi(axis->R, axis->Z).value;
            for (const Landmarks& stated : {records_.first, records_.copy}) {
                if (const auto boundary = boundary_flux_in(stated, flux)) return {*axis, flux, *boundary};
            }
            unmatched = unmatched.value_or(flux);
        }
        const Landmarks& stated = records_.first;
        if (!unmatched) {
            throw error(records_.lines.axis, "psi has no maximum or minimum near the axis, R = {:g} m and Z = {:g} m",
                        stated.axis.R, stated.axis.Z);
        }
        throw error(records_.lines.axis,
                    "the header has psi go from {:g} on the axis to {:g} on the boundary, but the grid has {:g} on the "
                    "axis",
                    stated.axis_flux, stated.boundary_flux, *unmatched);
    }

    void compare_with_header() {
        const Landmarks &first = records_.first, &copy = records_.copy;
        const double slack = 1e-4 * std::abs(found_.boundary_flux - found_.axis_flux);
        const auto is_boundary = [&](double flux) { return std::abs(flux - found_.boundary_flux) <= slack; };
        if (!is_boundary(first.boundary_flux) || !is_boundary(copy.boundary_flux) ||
            std::abs(first.axis_flux - copy.axis_flux) > slack) {
            warn(
                "the header gives psi on the axis and the boundary as {:g} and {:g} and again as {:g} and {:g}; the "
                "grid has {:g} on the axis, so the boundary is taken at {:g}",
                first.axis_flux, first.boundary_flux, copy.axis_flux, copy.boundary_flux, found_.axis_flux,
                found_.boundary_flux);
        }
        if (std::abs(first.axis.R - found_.axis.R) > records_.R.spacing() ||
            std::abs(first.axis.Z - found_.axis.Z) > records_.Z.spacing()) {
            warn("the header puts the axis at ({:g}, {:g}) m but psi has it at ({:g}, {:g}) m, which is used",
                 first.axis.R, first.axis.Z, found_.axis.R, found_.axis.Z);
        }
    }

    /// Also sets the units R0 and B0, which are the axis's major radius and field.
    void set_toroidal_field() {
        const double on_axis = std::abs(records_.toroidal.front());
        if (!std::isnormal(on_axis)) throw error(records_.lines.toroidal, "F is 0 on the axis: no toroidal field");
        for (const double value : records_.toroidal) {
            if (std::abs(value) > 100 * on_axis)
                throw error(records_.lines.toroidal, "F reaches {:g} T m, but is {:g} on the axis", value, on_axis);
        }
        result_.metres = found_.axis.R;
        result_.tesla = on_axis / result_.metres;
        result_.axis = {1, found_.axis.Z / result_.metres};

        std::vector<double> values = records_.toroidal;
        for (double& value : values) value *= toroidal_sign() / on_axis;
        result_.toroidal = Spline({0, 1, records_.R.count}, values);
        result_.assumed.push_back(fmt::format("the file counts Ip and F {} as seen from above",
                                              toroidal_sign() > 0 ? "anticlockwise" : "clockwise"));
        if (records_.current == 0) result_.assumed.emplace_back("the current is positive, though Ip is 0");
    }

    /// Whichever way the file's psi runs, ours falls outwards if the current is along +phi.
    void set_flux(double radians) {
        const double metres = result_.metres, span = found_.boundary_flux - found_.axis_flux;
        const double current_sign = records_.current < 0 ? -toroidal_sign() : toroidal_sign();
        const double scale = -current_sign * std::copysign(1.0, span) / (radians * result_.tesla * metres * metres);

        std::vector<double> values = records_.flux;
        for (double& value : values) value = scale * (value - found_.axis_flux);
        const auto in_units = [&](const Knots& k) { return Knots{k.first / metres, k.last / metres, k.count}; };
        result_.flux = BicubicSpline(in_units(records_.R), in_units(records_.Z), values);
        result_.edge_flux = scale * span;
    }

    /// Runs work that traces closed surfaces, which fails if the header's boundary flux is too far out.
    template <class Measure>
    [[nodiscard]] auto on_closed_surfaces(Measure measure) const {
        try {
            return measure();
        } catch (const InputError& cause) {
            throw error(records_.lines.axis, "the flux surfaces inside the boundary, psi = {:g}, are not closed: {}",
                        found_.boundary_flux, cause.what());
        }
    }

    /// 1 if the file's psi is per radian, and 2 pi if it is the whole flux. So far it has been read as per radian.
    double radians_in_flux() {
        const Outline edge = on_closed_surfaces([&] { return trace_surface(result_, 0.95, traced_points); });
        const double amperes = std::abs(enclosed_current(result_, edge)) * result_.tesla * result_.metres / mu_0;
        const int middle = records_.R.count / 2;
        const double stated_q = std::abs(records_.q[middle]);
        const double q =
            std::abs(on_closed_surfaces([&] { return result_.safety_factor(middle / (records_.R.count - 1.0)); }));

        const auto by_current = one_or_two_pi(amperes / std::abs(records_.current), 1.5);
        const auto by_q = one_or_two_pi(stated_q / q, 1.1);
        if (!by_current && !by_q) {
            throw error(records_.lines.current,
                        "Ip is {:g} A, but psi holds {:.3g} A if it is in Wb/rad, or {:.3g} A if in Wb; nor does the "
                        "file's q fit either",
                        records_.current, amperes, amperes / full_turn);
        }
        const double radians = by_current ? *by_current : *by_q;
        if (!by_current)
            warn("Ip is {:g} A but psi holds {:.3g} A, which is used", records_.current, amperes / radians);
        if (by_q != radians) {
            warn("half-way out in psi the file's q is {:.4g} but psi and F give {:.4g}, which is used", stated_q,
                 q * radians);
        }
        result_.assumed.push_back(fmt::format("psi is {} since that fits {}",
                                              radians == 1 ? "in Wb/rad" : "the whole flux in Wb",
                                              by_current ? "Ip by Ampere's law" : "the file's q"));
        return radians;
    }

    [[nodiscard]] Outline in_units(Outline outline) const {
        for (PoloidalPoint& point : outline) point = {point.R / result_.metres, point.Z / result_.metres};
        return without_repeats(std::move(outline));
    }

    [[nodiscard]] Outline on_grid(const Outline& outline) const {
        return without_repeats(clipped(outline, result_.flux.x(), result_.flux.y()));
    }

    void compare_with_boundary() {
        const Outline boundary = on_grid(in_units(records_.boundary));
        if (!encloses(boundary, result_.axis)) return;
        double mean = 0;
        for (const PoloidalPoint point : boundary) mean += result_.normalised_flux(point) / double(boundary.size());
        if (std::abs(mean - 1) > 0.02) warn("the boundary's points lie at a normalised flux of {:.3g} and not 1", mean);
    }

    /// False if the outline cannot be a wall. Fewer than three points are how files say that there is none.
    bool try_as_wall(const Outline& stated, std::string_view name) {
        if (stated.size() < 3) return false;
        const Outline wall = on_grid(in_units(stated));
        if (!encloses(wall, result_.axis)) {
            warn("the {} does not go round the axis and is ignored", name);
            return false;
        }
        const auto is_off_grid = [&](PoloidalPoint at) { return !is_on(records_.R, at.R) || !is_on(records_.Z, at.Z); };
        if (std::ranges::any_of(stated, is_off_grid))
            warn("the {} leaves the grid, whose edge is the wall there", name);
        result_.wall = wall;
        return true;
    }

    void set_wall() {
        if (try_as_wall(records_.limiter, "limiter")) return;
        result_.assumed.emplace_back("the wall is the plasma's boundary, for want of a limiter");
        if (try_as_wall(records_.boundary, "boundary")) return;
        result_.wall = on_closed_surfaces([&] { return trace_boundary(result_, traced_points); });
    }

    std::string file_;
    GeqdskRecords records_;
    ToroidalDirection direction_;
    Landmarks found_;
    Equilibrium result_;
};

}  // namespace

Equilibrium read_geqdsk(const std::filesystem::path& file, ToroidalDirection direction) {
    return Interpreter(file, direction).run();
}

bool looks_like_geqdsk(const std::filesystem::path& file) {
    return has_any_ending(file, std::array{".geqdsk", ".eqdsk", ".gfile"}) || starts_as_geqdsk(file);
}

}  // namespace trine::tokamak
