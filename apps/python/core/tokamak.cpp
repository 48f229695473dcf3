#include "trine/tokamak.h"

#include <nanobind/stl/complex.h>

#include "apps/python/core/keywords.h"

namespace trine::python {
namespace {

using Complex = std::complex<double>;
using GuardedGyrokinetics = Guarded<Gyrokinetics>;

/// A copy of what a member function returns.
auto result_of(GuardedGyrokinetics& self, const auto& member) { return self.use(std::mem_fn(member)); }

/// A row for each item, which is made of doubles.
template <class T>
nb::object adopt_rows(std::vector<T> items) {
    const std::size_t rows = items.size();
    return adopt<double>(std::move(items), {rows, sizeof(T) / sizeof(double)});
}

void read_deck(TokamakDeck* self, const std::optional<std::filesystem::path>& file, const std::string& text,
               const std::vector<std::string>& settings) {
    without_gil([&] {
        new (self) TokamakDeck(file ? TokamakDeck::load(*file, settings) : TokamakDeck::parse(text, settings));
    });
}

List<Tuple<NumpyArray<double>, NumpyArray<double>, bool>> follow_orbits(const TokamakDeck& self,
                                                                        const nb::dict& keywords) {
    const auto device = from_keywords<DeviceChoice>(keywords);
    const auto go_on = [](std::int64_t) {
        check_signals();
        return true;
    };
    const auto follow = [&] { return self.follow_orbits(device, go_on); };
    nb::list orbits;
    for (Orbit& orbit : without_gil(follow)) {
        orbits.append(
            nb::make_tuple(adopt_rows(std::move(orbit.path)), adopt_rows(std::move(orbit.punctures)), orbit.lost));
    }
    return orbits;
}

void construct_gyrokinetics(GuardedGyrokinetics* self, const TokamakDeck& deck, int n, const nb::dict& keywords) {
    const auto device = from_keywords<DeviceChoice>(keywords);
    without_gil([&] { new (self) GuardedGyrokinetics(deck, n, device); });
}

Tuple<NumpyArray<double>, NumpyArray<int>> read_mesh(GuardedGyrokinetics& self) {
    TriangleMesh mesh = result_of(self, &Gyrokinetics::mesh);
    const std::size_t each = mesh.nodes_per_triangle, count = mesh.triangles.size() / each;
    return nb::make_tuple(adopt_rows(std::move(mesh.nodes)), adopt<int>(std::move(mesh.triangles), {count, each}));
}

NumpyArray<Complex> read_potential(GuardedGyrokinetics& self) {
    const std::vector<Complex> values = result_of(self, &Gyrokinetics::potential);
    return to_numpy(values.data(), {values.size()});
}

Tuple<NumpyArray<int>, NumpyArray<double>, NumpyArray<double>, NumpyArray<Complex>> read_harmonics(
    GuardedGyrokinetics& self) {
    const auto [m, radius, q, values] = result_of(self, &Gyrokinetics::harmonics);
    return nb::make_tuple(to_numpy(m.data(), {m.size()}), to_numpy(radius.data(), {radius.size()}),
                          to_numpy(q.data(), {q.size()}), to_numpy(values.data(), {m.size(), radius.size()}));
}

Tuple<NumpyArray<std::int64_t>, NumpyArray<double>> read_mode_history(GuardedGyrokinetics& self) {
    std::vector<std::int64_t> steps;
    std::vector<std::array<double, 4>> rows;
    for (const GyrokineticSample& sample : result_of(self, &Gyrokinetics::history)) {
        steps.push_back(sample.step);
        rows.push_back({sample.time, sample.log_energy, sample.phase, sample.zonal_flow});
    }
    return nb::make_tuple(to_numpy(steps.data(), {steps.size()}), adopt_rows(std::move(rows)));
}

Tuple<double, double, double, double, std::optional<double>, nb::str> read_fit(GuardedGyrokinetics& self) {
    const GyrokineticFit fit = result_of(self, &Gyrokinetics::fit);
    return nb::make_tuple(fit.growth_rate, fit.growth_rate_error, fit.frequency, fit.frequency_error, fit.residual_flow,
                          to_text(fit.warning));
}

}  // namespace

void bind_tokamak(nb::module_& module) {
    nb::class_<TokamakDeck>(module, "TokamakDeck")
        .def("__init__", read_deck, nb::arg().none(), nb::arg(), nb::arg())
        .def("text", [](const TokamakDeck& self) { return nb::bytes(self.text().data(), self.text().size()); })
        .def("equilibrium_file",
             [](const TokamakDeck& self) {
                 return self.equilibrium_file().empty() ? std::nullopt : std::optional(self.equilibrium_file());
             })
        .def("dt", &TokamakDeck::dt)
        .def("steps", &TokamakDeck::total_steps)
        .def("toroidal_numbers", &TokamakDeck::toroidal_numbers)
        .def("warnings", [](const TokamakDeck& self) { return to_texts(self.warnings()); })
        .def("assumed", [](const TokamakDeck& self) { return to_texts(self.assumed()); })
        .def("follow_orbits", follow_orbits);

    nb::class_<GuardedGyrokinetics>(module, "Gyrokinetics")
        .def("__init__", construct_gyrokinetics)
        .def("device", [](GuardedGyrokinetics& self) { return to_python(result_of(self, &Gyrokinetics::device)); })
        .def("warnings", [](GuardedGyrokinetics& self) { return to_texts(result_of(self, &Gyrokinetics::warnings)); })
        .def("step", [](GuardedGyrokinetics& self,
                        std::int64_t count) { self.use([&](Gyrokinetics& mode) { mode.step(count); }); })
        .def("steps", [](GuardedGyrokinetics& self) { return result_of(self, &Gyrokinetics::steps); })
        .def("mesh", read_mesh)
        .def("potential", read_potential)
        .def("harmonics", read_harmonics)
        .def("history", read_mode_history)
        .def("fit", read_fit);
}

}  // namespace trine::python
