// The library's plain structs as dictionaries of keywords, with enumerations as strings.
#pragma once

#include "apps/python/core/bindings.h"
#include "trine/renderer.h"
#include "trine/scene.h"
#include "trine/trainer.h"

namespace trine::python {

/// A member with no keyword keeps its default. Raises TypeError for an unknown keyword, and InputError for a bad value.
void read_keywords(const nb::dict& keywords, SimulationOptions& simulation);
void read_keywords(const nb::dict& keywords, PlannerOptions& options);
void read_keywords(const nb::dict& keywords, Plan& plan);
void read_keywords(const nb::dict& keywords, Term& term);
void read_keywords(const nb::dict& keywords, State& state);
void read_keywords(const nb::dict& keywords, DeviceChoice& device);
void read_keywords(const nb::dict& keywords, Camera& camera);
void read_keywords(const nb::dict& keywords, ViewOptions& view);
void read_keywords(const nb::dict& keywords, Placement& placement);
void read_keywords(const nb::dict& keywords, Budget& budget);
void read_keywords(const nb::dict& keywords, Gaze& gaze);
void read_keywords(const nb::dict& keywords, RenderOptions& options);
void read_keywords(const nb::dict& keywords, ModelCamera& camera);
void read_keywords(const nb::dict& keywords, Look& look);
void read_keywords(const nb::dict& keywords, TrainingOptions& options);

nb::dict keywords_of(PlannerOptions options);
nb::dict keywords_of(Plan plan);
nb::dict keywords_of(Term term);
nb::dict keywords_of(State state);
nb::dict keywords_of(Camera camera);
nb::dict keywords_of(ModelCamera camera);
nb::dict keywords_of(Placement placement);
nb::dict keywords_of(Look look);
nb::dict keywords_of(const Parameters& parameters);

template <class T>
T from_keywords(const nb::dict& keywords) {
    T value;
    read_keywords(keywords, value);
    return value;
}

/// The backend's name and the device's index.
Tuple<nb::str, int> to_python(const DeviceChoice& device);

Layer layer_named(const std::string& name);

inline std::vector<Camera> to_cameras(const nb::list& list) {
    std::vector<Camera> cameras;
    for (const nb::handle keywords : list) cameras.push_back(from_keywords<Camera>(nb::cast<nb::dict>(keywords)));
    return cameras;
}

}  // namespace trine::python
