// What both kinds of tokamak deck have: the equilibrium, the Larmor radius, the steps and the output.
#include "particles/tokamak/deck.h"

#include "particles/deck/readers.h"
#include "particles/tokamak/geqdsk.h"
#include "particles/tokamak/readers.h"

namespace trine::tokamak {
namespace {

namespace fs = std::filesystem;
namespace si = particles::si;

constexpr std::int64_t max_steps = 1'000'000'000;
constexpr double min_rho_star = 1e-5, max_rho_star = 0.2;
constexpr double deuteron_mass = 1.9990075;  // in protons

Equilibrium read_circles(Section& section) {
    section.refuse_without("toroidal_direction", "file", "is only for an equilibrium from a file");
    const Value radius =
        section.need("minor_radius", "a / R0 of concentric circles, unless `file` names a G-EQDSK file");
    const Value given = section.need("q", "the safety factor, as a number or a formula of r");
    const particles::Formula formula = given.radial_profile();
    const double on_axis = formula({0});
    return circular_equilibrium(radius.number(0.01, 0.8), [&](double r) {
        const double q = formula({r});
        if (q * on_axis > 0 && std::abs(q) >= 0.05 && std::abs(q) <= 1000) return q;
        throw given.error("must keep its sign, and be from 0.05 to 1000 in size; at r = {:.3g} it is {:g}", r, q);
    });
}

void read_equilibrium(Section& root, const fs::path& folder, Deck& deck) {
    Section section = root.section("equilibrium", {"minor_radius", "q", "file", "toroidal_direction"});
    const std::optional<Value> file = section.either("minor_radius", "file").second;
    if (!file) {
        deck.surfaces = std::make_shared<const FluxSurfaces>(read_circles(section));
        return;
    }
    section.refuse_without("q", "minor_radius", "is only for circles; a file has its own");
    if (file->text().empty()) throw file->error("must be the name of a G-EQDSK file, in quotes");
    const std::optional<Value> given = section.find("toroidal_direction");
    const auto direction =
        given ? given->choice<ToroidalDirection>({"anticlockwise", "clockwise"}) : ToroidalDirection{};
    deck.equilibrium_file = folder / file->text();
    try {
        deck.surfaces = std::make_shared<const FluxSurfaces>(read_geqdsk(deck.equilibrium_file, direction));
    } catch (const InputError& cause) {
        throw file->error("is not usable: {}", cause.what());
    }
}

void read_larmor_radius(Section& root, Deck& deck) {
    Section ions = root.section("ions", {"rho_star", "kev", "mass", "charge", "density", "temperature",
                                         "density_gradient", "temperature_gradient"});
    const std::optional<Value> kev = ions.either("rho_star", "kev").second;
    if (!kev) {
        const Value rho_star = ions.need("rho_star", "the Larmor radius over the minor radius, unless `kev` is given");
        deck.larmor_radius = rho_star.number(min_rho_star, max_rho_star) * deck.surfaces->minor_radius();
        for (const char* key : {"mass", "charge"})
            ions.refuse_without(key, "kev", "goes with `kev`; `rho_star` already allows for it");
        return;
    }
    const Equilibrium& equilibrium = deck.equilibrium();
    if (equilibrium.metres == 0) throw kev->error("needs a size and a field from a G-EQDSK file; give rho_star");
    const std::optional<Value> given_mass = ions.find("mass"), given_charge = ions.find("charge");
    const double mass = si::proton_mass * (given_mass ? given_mass->number(1e-4, 300, "proton masses") : deuteron_mass);
    const double charge = si::e * double(given_charge ? given_charge->whole(1, 100) : 1);
    deck.thermal_speed = std::sqrt(1e3 * si::e * kev->positive() / mass);
    deck.larmor_radius = mass * deck.thermal_speed / (charge * equilibrium.tesla * equilibrium.metres);
    if (deck.rho_star() < min_rho_star || deck.rho_star() > max_rho_star) {
        throw kev->error("gives a Larmor radius of {:.3g} minor radii, which must be from {:g} to {:g}",
                         deck.rho_star(), min_rho_star, max_rho_star);
    }
}

void read_time(Section& root, Deck& deck) {
    Section time = root.section("time", {"dt", "steps", "end"});
    deck.dt = time.need("dt", "the time step in R0 / v_th, such as 0.1").number(1e-6, 1);
    deck.steps = particles::read_steps(time, deck.dt, max_steps);
    const std::optional<Value> every = root.section("output", {"every", "punctures"}).find("every");
    deck.every = every ? every->whole(0, max_steps) : 0;
}

Deck read_text(std::string text, std::string source, const fs::path& folder, const std::vector<std::string>& settings) {
    Deck deck{.source = std::move(source), .text = std::move(text), .settings = settings};
    const toml::table toml = parse_toml(deck.text, deck.source, settings);
    const TableReader table(toml, "");
    table.allow_only(particles::Words{"constants", "equilibrium", "ions", "electrons", "modes", "mesh", "markers",
                                      "orbits", "time", "output"});
    const particles::Constants constants = particles::read_constants(table);
    Section root(table, constants);
    root.section("constants").refuse("r", "is the radius; choose another name");

    read_equilibrium(root, folder, deck);
    read_larmor_radius(root, deck);
    read_time(root, deck);
    if (table.has("orbits")) {
        read_orbits(root, deck);
    } else {
        deck.gyrokinetic = read_gyrokinetic(root, deck);
    }
    particles::require_set_constants_used(table, deck.text, settings);
    return deck;
}

}  // namespace

Deck read_deck(const fs::path& file, const std::vector<std::string>& settings) {
    return read_text(read_toml_text(file), file.string(), file.parent_path(), settings);
}

Deck parse_deck(std::string_view text, const std::vector<std::string>& settings) {
    return read_text(std::string(text), "deck", {}, settings);
}

}  // namespace trine::tokamak
