#include "apps/python/core/keywords.h"
#include "particles/pic/simulation.h"

namespace trine::python {
namespace {

using particles::Deck, particles::Simulation;

struct Running {
    Running(const Deck& deck, const DeviceChoice& device) : simulation(make_simulation(deck, open_queue(device))) {}
    std::unique_ptr<Simulation> simulation;
};

using GuardedPlasma = Guarded<Running>;

auto use(GuardedPlasma& self, const auto& work) {
    return self.use([&](Running& running) { return work(*running.simulation); });
}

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

void construct(GuardedPlasma* self, const std::optional<std::filesystem::path>& file, const std::string& text,
               const std::vector<std::string>& settings, const nb::dict& keywords) {
    const auto device = from_keywords<DeviceChoice>(keywords);
    without_gil([&] {
        new (self)
            GuardedPlasma(file ? particles::read_deck(*file, settings) : particles::parse_deck(text, settings), device);
    });
}

nb::tuple describe_deck(GuardedPlasma& self) {
    const Deck& deck = *use(self, [](Simulation& plasma) { return &plasma.deck(); });
    std::vector<std::string> species, modes;
    for (const particles::Species& one : deck.species) species.push_back(one.name);
    for (const particles::Mode& mode : deck.output.modes) modes.push_back(mode.name);
    return nb::make_tuple(deck.dt, deck.steps, species, modes);
}

void step(GuardedPlasma& self, std::int64_t count) {
    use(self, [&](Simulation& plasma) {
        plasma.step(count);
        plasma.queue().finish();
    });
}

nb::tuple read_field(GuardedPlasma& self, const std::string& name) {
    PlasmaField field = use(self, [&](Simulation& plasma) { return plasma.field(name); });
    const std::vector<std::size_t> shape(field.points.rbegin(), field.points.rend());
    return nb::make_tuple(adopt<double>(std::move(field.values), shape), field.first, field.spacing);
}

nb::tuple read_particles(GuardedPlasma& self, const std::string& species) {
    PlasmaParticles found = use(self, [&](Simulation& plasma) { return plasma.particles(species); });
    return nb::make_tuple(adopt_each(found.position), adopt_each(found.u), adopt_flat(found.weight),
                          adopt_flat(found.id));
}

/// Flat: each sample's electric, magnetic and kinetic energies; and the real and imaginary parts of its modes.
nb::tuple read_history(GuardedPlasma& self, std::int64_t first) {
    std::vector<std::int64_t> steps;
    std::vector<double> energies, modes;
    for (const PlasmaSample& sample : use(self, [&](Simulation& plasma) { return plasma.history(first); })) {
        steps.push_back(sample.step);
        energies.insert(energies.end(), {sample.electric_energy, sample.magnetic_energy});
        energies.insert(energies.end(), sample.kinetic_energy.begin(), sample.kinetic_energy.end());
        for (const std::complex<double> mode : sample.modes) modes.insert(modes.end(), {mode.real(), mode.imag()});
    }
    return nb::make_tuple(adopt_flat(steps), adopt_flat(energies), adopt_flat(modes));
}

}  // namespace

void bind_plasma(nb::module_& module) {
    nb::class_<GuardedPlasma>(module, "Plasma")
        .def("__init__", construct, nb::arg().none(), nb::arg(), nb::arg(), nb::arg())
        .def("device",
             [](GuardedPlasma& self) {
                 return to_python(use(self, [](Simulation& plasma) { return choice_of(plasma.queue().device()); }));
             })
        .def("deck", describe_deck)
        .def("warnings",
             [](GuardedPlasma& self) {
                 return to_texts(use(self, [](Simulation& plasma) { return plasma.estimate().warnings; }));
             })
        .def("step", step)
        .def("steps", [](GuardedPlasma& self) { return use(self, [](Simulation& plasma) { return plasma.steps(); }); })
        .def("field", read_field)
        .def("particles", read_particles)
        .def("history", read_history);
}

}  // namespace trine::python
