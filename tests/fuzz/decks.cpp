// TOML and its overrides, plasma and tokamak decks, formulas, and the files that decks name.
#include <algorithm>
#include <sstream>

#include "engine/output/hdf5.h"
#include "engine/plasma/particle_file.h"
#include "foundation/text/decimal.h"
#include "foundation/text/table_reader.h"
#include "particles/deck/deck.h"
#include "particles/tokamak/deck.h"
#include "tests/fuzz/target.h"

namespace trine::fuzz {
namespace {

/// The first part is the file, and the second is an override if there is one.
std::vector<std::string> overrides(const Parts& parts) {
    return parts[1].empty() ? std::vector<std::string>() : std::vector{parts[1]};
}

std::vector<Parts> decks(std::initializer_list<std::string> names) {
    std::vector<Parts> seeds;
    for (const std::string& name : names) seeds.push_back({asset("plasma/" + name + ".toml"), "output.every=2"});
    return seeds;
}

void read_any(const Parts& parts) { read_toml(write("a.toml", parts[0]), overrides(parts)); }

std::vector<Parts> any_seeds() {
    return {{asset("garden.toml"), "camera.eye.body=l'été"},
            {"a.'b'.\"c\" = [[1, 0x2], {d = 1979-05-27T07:32:00Z}, -inf]\n[[e]]\nf = \"\"\"\\\n g\\u00E9\"\"\" # h"}};
}

void read_plasma(const Parts& parts) {
    if (names_outside_file(parts[0] + parts[1]) || parts[1].find('/') != std::string::npos) return;
    particles::read_deck(write("a.toml", parts[0]), overrides(parts));
}

std::vector<Parts> plasma_seeds() {
    std::vector<Parts> seeds = decks({"landau", "thermal", "two_stream", "wakefield", "weibel", "diode", "foil"});
    seeds.push_back({asset("plasma/discharge.toml"), "output.tracks.ions=[1]"});
    seeds.push_back({asset("plasma/foil.toml"),
                     "species.N={charge=1, ionisation={element='N', electrons='electrons'}, "
                     "bunch={charge=1, particles=9, centre=[0, 0], size=[1, 1, 1], emittance=1}}"});
    return seeds;
}

void read_areas(const Parts& parts) {
    const particles::CrossSection table = particles::read_cross_section(write("a.txt", parts[0]));
    require(!table.energies.empty() && std::ranges::is_sorted(table.energies), "a table's energies never decrease");
}

std::vector<Parts> area_seeds() { return {{"E;sigma\n1,5;2e-20\n30;0\n"}, {"He\n 1 3\n-----\n1.5\t2e-20\n-----\n"}}; }

/// Each line is a dataset's path and its numbers, or `path@attribute` and its numbers.
void write_species(const hdf5::Object& species, const std::string& text) {
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);) {
        std::istringstream words(line);
        std::string name;
        words >> name;
        std::vector<double> values;
        for (std::string word; words >> word;) values.push_back(parse_decimal(word).value_or(0));
        const std::string path = name.substr(0, name.find('@'));
        if (path == name) {
            species.create_dataset<double>(path, {values.size()}).write(values);
            continue;
        }
        const hdf5::Object owner = !species.has_child(path) ? species.create_group(path)
                                   : species.is_group(path) ? species.open_group(path)
                                                            : species.open_dataset(path);
        owner.set_numbers(name.substr(path.size() + 1).c_str(), values);
    }
}

/// The second part names the species.
void read_bunch_file(const Parts& parts) {
    const std::filesystem::path path = scratch_folder() / "a.h5";
    try {
        std::filesystem::remove(path);
        const hdf5::Object file = hdf5::Object::create_file(path);
        file.set_ascii("openPMD", "1.1.0");
        file.set_ascii("particlesPath", "particles/");
        write_species(file.create_group("data/0/particles/a"), parts[0]);
    } catch (const Error&) {
        return;  // HDF5 cannot hold it
    }
    const particles::ParticleList list = engine::read_openpmd_particles(path, {parts[1]});
    require(!list.particles.empty() && list.particles[0].weight > 0, "a file's particles have weight");
}

std::vector<Parts> bunch_file_seeds() {
    return {
        {"position/x 1 2\nposition/x@unitSI 1e-6\nposition/y@value 1\nposition/y@shape 2\nmomentum/x 1e-22 2e-22\n"
         "momentum@macroWeighted 1\nmomentum@weightingPower 1\nmomentum@timeOffset -1\nweighting 1 2\nmass@value 1e-30",
         "a"}};
}

void read_tokamak(const Parts& parts) {
    if (names_outside_file(parts[0] + parts[1]) || parts[1].find('/') != std::string::npos) return;
    tokamak::read_deck(write("a.toml", parts[0]), overrides(parts));
}

std::vector<Parts> tokamak_seeds() { return decks({"cyclone", "orbits", "zonal_flow"}); }

void read_formula(const Parts& parts) {
    const particles::Formula formula(parts[0], {{"k", 0.5}}, "xy", "the formula");
    require(std::isfinite(particles::Formula(formula)({1, 2})), "a formula's value is finite");
}

std::vector<Parts> formula_seeds() {
    return {{"1 + 1.e-2 * cos(k * x) ** 2"}, {"x >= 1 && y != 2 ? -atan2(x, y) : max(1, sqrt(k)) / 2^3"}};
}

}  // namespace

Targets deck_targets() {
    return {{"toml", {{read_any, any_seeds}}},
            {"plasma-deck", {{read_plasma, plasma_seeds}, {read_formula, formula_seeds}, {read_areas, area_seeds}}},
            {"openpmd", {{read_bunch_file, bunch_file_seeds}}},
            {"tokamak-deck", {{read_tokamak, tokamak_seeds}}}};
}

}  // namespace trine::fuzz
