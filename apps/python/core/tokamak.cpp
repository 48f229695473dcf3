#include <nanobind/stl/complex.h>

#include "apps/python/core/keywords.h"
#include "particles/gyro/simulation.h"
#include "particles/tokamak/orbits.h"

namespace trine::python {
namespace {

using tokamak::Deck, tokamak::Simulation;
using Complex = std::complex<double>;

/// It never changes, so threads need not take turns at it.
struct SharedDeck {
    std::shared_ptr<const Deck> deck;
};

struct GrowingMode {
    GrowingMode(const SharedDeck& shared, int n, const DeviceChoice& device)
        : simulation(shared.deck, n, open_queue(device)) {}
    Simulation simulation;
};

using GuardedRun = Guarded<GrowingMode>;

/// A copy of what a member of the simulation gives.
auto get(GuardedRun& self, const auto& member) {
    return self.use([&](GrowingMode& mode) { return std::invoke(member, mode.simulation); });
}

/// A row for each item, which is made of doubles.
template <class T>
nb::object adopt_rows(std::vector<T> items) {
    const std::size_t rows = items.size();
    return adopt<double>(std::move(items), {rows, sizeof(T) / sizeof(double)});
}

void read_deck(SharedDeck* self, const std::optional<std::filesystem::path>& file, const std::string& text,
               const std::vector<std::string>& settings) {
    Deck deck =
        without_gil([&] { return file ? tokamak::read_deck(*file, settings) : tokamak::parse_deck(text, settings); });
    new (self) SharedDeck{std::make_shared<const Deck>(std::move(deck))};
}

nb::list follow_orbits(const SharedDeck& self, const nb::dict& keywords) {
    const auto device = from_keywords<DeviceChoice>(keywords);
    const auto hear_signals = [](std::int64_t) {
        const nb::gil_scoped_acquire held;
        if (PyErr_CheckSignals() != 0) throw nb::python_error();
        return true;
    };
    const auto follow = [&] { return tokamak::follow_orbits(*self.deck, *open_queue(device), hear_signals); };
    nb::list orbits;
    for (Orbit& orbit : without_gil(follow)) {
        orbits.append(
            nb::make_tuple(adopt_rows(std::move(orbit.path)), adopt_rows(std::move(orbit.punctures)), orbit.lost));
    }
    return orbits;
}

void construct(GuardedRun* self, const SharedDeck& deck, int n, const nb::dict& keywords) {
    const auto device = from_keywords<DeviceChoice>(keywords);
    without_gil([&] { new (self) GuardedRun(deck, n, device); });
}

nb::tuple read_device(GuardedRun& self) {
    return to_python(get(self, [](Simulation& simulation) { return choice_of(simulation.queue().device()); }));
}

nb::tuple read_mesh(GuardedRun& self) {
    TriangleMesh mesh = get(self, &Simulation::mesh);
    const std::size_t each = mesh.nodes_per_triangle, count = mesh.triangles.size() / each;
    return nb::make_tuple(adopt_rows(std::move(mesh.nodes)), adopt<int>(std::move(mesh.triangles), {count, each}));
}

nb::object read_potential(GuardedRun& self) {
    const std::vector<Complex> values = get(self, &Simulation::potential);
    return to_numpy(values.data(), {values.size()});
}

nb::tuple read_harmonics(GuardedRun& self) {
    const auto [m, radius, q, values] = get(self, &Simulation::harmonics);
    return nb::make_tuple(to_numpy(m.data(), {m.size()}), to_numpy(radius.data(), {radius.size()}),
                          to_numpy(q.data(), {q.size()}), to_numpy(values.data(), {m.size(), radius.size()}));
}

nb::tuple read_history(GuardedRun& self) {
    std::vector<std::int64_t> steps;
    std::vector<std::array<double, 4>> rows;
    for (const GyrokineticSample& sample : get(self, &Simulation::history)) {
        steps.push_back(sample.step);
        rows.push_back({sample.time, sample.log_energy, sample.phase, sample.zonal_flow});
    }
    return nb::make_tuple(to_numpy(steps.data(), {steps.size()}), adopt_rows(std::move(rows)));
}

nb::tuple read_fit(GuardedRun& self) {
    const GyrokineticFit fit = get(self, &Simulation::fit);
    return nb::make_tuple(fit.growth_rate, fit.growth_rate_error, fit.frequency, fit.frequency_error, fit.residual_flow,
                          to_text(fit.warning));
}

}  // namespace

void bind_tokamak(nb::module_& module) {
    nb::class_<SharedDeck>(module, "TokamakDeck")
        .def("__init__", read_deck, nb::arg().none(), nb::arg(), nb::arg())
        .def("dt", [](const SharedDeck& self) { return self.deck->dt; })
        .def("steps", [](const SharedDeck& self) { return self.deck->steps; })
        .def("toroidal_numbers",
             [](const SharedDeck& self) {
                 return self.deck->gyrokinetic ? self.deck->gyrokinetic->toroidal_numbers : std::vector<int>();
             })
        .def("warnings", [](const SharedDeck& self) { return to_texts(self.deck->equilibrium().warnings); })
        .def("assumed", [](const SharedDeck& self) { return to_texts(self.deck->equilibrium().assumed); })
        .def("follow_orbits", follow_orbits);

    nb::class_<GuardedRun>(module, "Gyrokinetics")
        .def("__init__", construct)
        .def("device", read_device)
        .def("warnings", [](GuardedRun& self) { return to_texts(get(self, &Simulation::warnings)); })
        .def("step", [](GuardedRun& self,
                        std::int64_t count) { self.use([&](GrowingMode& mode) { mode.simulation.step(count); }); })
        .def("steps", [](GuardedRun& self) { return get(self, &Simulation::steps); })
        .def("mesh", read_mesh)
        .def("potential", read_potential)
        .def("harmonics", read_harmonics)
        .def("history", read_history)
        .def("fit", read_fit);
}

}  // namespace trine::python
