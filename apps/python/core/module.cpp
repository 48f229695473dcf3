#include "apps/python/core/bindings.h"

namespace trine::python {
namespace {

void raise(const char* type, const Error& error) {
    const nb::object message = to_text(error.what());
    PyErr_SetObject(nb::object(nb::module_::import_("trine._errors").attr(type)).ptr(), message.ptr());
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
    try {
        std::rethrow_exception(thrown);
    } catch (const InputError& error) {
        raise("InputError", error);
    } catch (const Error& error) {
        raise("Error", error);
    }
}

}  // namespace
}  // namespace trine::python

NB_MODULE(_core, module) {
    nanobind::set_leak_warnings(false);  // other libraries may hold views of our memory until the process ends
    nanobind::register_exception_translator(trine::python::translate);
    module.attr("version") = TRINE_VERSION;
    trine::python::bind_fields(module);
    trine::python::bind_model(module);
    trine::python::bind_worlds(module);
    trine::python::bind_xla(module);
    trine::python::bind_control(module);
    trine::python::bind_splats(module);
    trine::python::bind_renderer(module);
    trine::python::bind_training(module);
    trine::python::bind_cameras(module);
    trine::python::bind_plasma(module);
    trine::python::bind_tokamak(module);
}
