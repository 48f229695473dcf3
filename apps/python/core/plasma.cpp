#include "trine/plasma.h"

#include <functional>

#include "apps/python/core/keywords.h"

namespace trine::python {
namespace {

/// The deck never changes, so only the plasma needs a lock.
struct BoundPlasma {
    BoundPlasma(const PlasmaDeck& given, const DeviceChoice& device) : deck(given), plasma(given, device) {}

    PlasmaDeck deck;
    Guarded<Plasma> plasma;
};

template <class T>
nb::object adopt_flat(std::vector<T>& values) {
    const std::size_t size = values.size();
    return adopt<T>(std::move(values), {size});
}

nb::list adopt_each(std::vector<std::vector<double>>& components) {
    nb::list arrays;
    for (std::vector<double>& values : components) arrays.append(adopt_flat(values));
    return arrays;
}

void construct_plasma(BoundPlasma* self, const std::optional<std::filesystem::path>& file, const std::string& text,
                      const std::vector<std::string>& settings, const nb::dict& keywords) {
    const auto device = from_keywords<DeviceChoice>(keywords);
    without_gil([&] {
        new (self) BoundPlasma(file ? PlasmaDeck::load(*file, settings) : PlasmaDeck::parse(text, settings), device);
    });
}

Tuple<double, int, List<nb::str>, List<nb::str>, List<nb::str>> describe_deck(const BoundPlasma& self) {
    return nb::make_tuple(self.deck.dt(), self.deck.total_steps(), self.deck.species(), self.deck.modes(),
                          self.deck.diagnostics());
}

void step_and_wait(BoundPlasma& self, std::int64_t count) {
    self.plasma.use([&](Plasma& plasma) {
        plasma.step(count);
        plasma.finish();
    });
}

Tuple<NumpyArray<double>, List<double>, List<double>> read_plasma_field(BoundPlasma& self, const std::string& name) {
    PlasmaField field = self.plasma.use([&](Plasma& plasma) { return plasma.field(name); });
    const std::vector<std::size_t> shape(field.points.rbegin(), field.points.rend());
    return nb::make_tuple(adopt<double>(std::move(field.values), shape), field.first, field.spacing);
}

Tuple<List<NumpyArray<double>>, List<NumpyArray<double>>, NumpyArray<double>, NumpyArray<std::uint64_t>> read_particles(
    BoundPlasma& self, const std::string& species) {
    PlasmaParticles found = self.plasma.use([&](Plasma& plasma) { return plasma.particles(species); });
    return nb::make_tuple(adopt_each(found.position), adopt_each(found.u), adopt_flat(found.weight),
                          adopt_flat(found.id));
}

/// Flat: each sample's electric, magnetic and kinetic energies, with its diagnostics; and the real and imaginary parts
/// of its modes.
Tuple<NumpyArray<std::int64_t>, NumpyArray<double>, NumpyArray<double>> read_plasma_history(BoundPlasma& self,
                                                                                            std::int64_t first) {
    std::vector<std::int64_t> steps;
    std::vector<double> energies, modes;
    for (const PlasmaSample& sample : self.plasma.use([&](Plasma& plasma) { return plasma.history(first); })) {
        steps.push_back(sample.step);
        energies.insert(energies.end(), {sample.electric_energy, sample.magnetic_energy});
        energies.insert(energies.end(), sample.kinetic_energy.begin(), sample.kinetic_energy.end());
        energies.insert(energies.end(), sample.diagnostics.begin(), sample.diagnostics.end());
        for (const std::complex<double> mode : sample.modes) modes.insert(modes.end(), {mode.real(), mode.imag()});
    }
    return nb::make_tuple(adopt_flat(steps), adopt_flat(energies), adopt_flat(modes));
}

}  // namespace

void bind_plasma(nb::module_& module) {
    nb::class_<BoundPlasma>(module, "Plasma")
        .def("__init__", construct_plasma, nb::arg().none(), nb::arg(), nb::arg(), nb::arg())
        .def("device", [](BoundPlasma& self) { return to_python(self.plasma.use(std::mem_fn(&Plasma::device))); })
        .def("deck", describe_deck)
        .def("warnings", [](BoundPlasma& self) { return to_texts(self.plasma.use(std::mem_fn(&Plasma::warnings))); })
        .def("step", step_and_wait)
        .def("steps", [](BoundPlasma& self) { return self.plasma.use(std::mem_fn(&Plasma::steps)); })
        .def("field", read_plasma_field)
        .def("particles", read_particles)
        .def("history", read_plasma_history);
}

}  // namespace trine::python
