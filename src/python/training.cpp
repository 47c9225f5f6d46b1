#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/function.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "io/console.h"
#include "python/bindings.h"
#include "tasks/request.h"

namespace tacodca::python {
namespace {

/// Returns what `train --json` prints.
std::string train_from_recipe(const std::filesystem::path& recipe, const std::vector<std::string>& overrides,
                              const std::filesystem::path& folder, bool resume,
                              const std::filesystem::path& from, bool vocoder_only, int threads,
                              const std::string& device,
                              const std::function<bool(std::int64_t)>& should_stop) {
  const tasks::TrainOptions options{.folder = folder,
                                    .resume = resume,
                                    .from = from,
                                    .threads = threads,
                                    .device = device,
                                    .should_stop = std::cref(should_stop),
                                    .vocoder_only = vocoder_only};
  std::string account;
  const config::Recipe whole = tasks::recipe_for_run(recipe, overrides, options, account);
  io::log("{}", account);
  const tasks::TrainResult result = tasks::train_voice(whole, options);
  return tasks::to_json(result).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace

void bind_training(nb::module_& module) {
  module.def("train", train_from_recipe, nb::call_guard<nb::gil_scoped_release>());
}

}  // namespace tacodca::python
