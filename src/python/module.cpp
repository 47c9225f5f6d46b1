#include <exception>
#include <new>
#include <stdexcept>
#include <string_view>

#include "distributed/group.h"
#include "python/bindings.h"

namespace tacodca::python {
namespace {

/// A file's name need not be UTF-8, and LibTorch's messages go on with a stack trace.
void set_error(PyObject* type, std::string_view message) {
  const std::string first(message.substr(0, message.find("\nException raised from")));
  const nb::object text =
      nb::steal(PyUnicode_DecodeUTF8(first.data(), std::ssize(first), "backslashreplace"));
  if (text.is_valid()) PyErr_SetObject(type, text.ptr());
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const std::invalid_argument& error) {
    set_error(PyExc_ValueError, error.what());
  } catch (const std::bad_alloc&) {
    PyErr_NoMemory();
  } catch (const std::exception& error) {
    set_error(PyExc_RuntimeError, error.what());
  }
}

}  // namespace
}  // namespace tacodca::python

NB_MODULE(_native, module) {  // NOLINT(performance-unnecessary-value-param): the macro declares it.
  using namespace tacodca;
  nanobind::set_leak_warnings(false);  // A notebook or a traceback may hold a voice to the end.
  nanobind::register_exception_translator(python::translate);
  module.attr("version") = TACODCA_VERSION;
  module.def("default_threads", distributed::default_threads);
  module.def("prepare_thread", python::prepare_thread);
  python::bind_research(module);
  python::bind_speech(module);
  python::bind_training(module);
}
