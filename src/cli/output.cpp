#include "cli/output.h"

#include "io/console.h"
#include "io/npy.h"

namespace tacodca::cli {

std::string to_line(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

void print_json(const Json& json) { io::print("{}", to_line(json)); }

void warn_of_unusable_rows(std::size_t count) {
  if (count > 0) io::log("warning: {} rows are left out; `tacodca check --model` lists them\n", count);
}

void write_mel(const std::filesystem::path& path, const audio::Spectrogram& mel) {
  std::vector<float> by_band;
  by_band.reserve(mel.values.size());
  for (int band = 0; band < mel.bands; ++band) {
    for (int frame = 0; frame < mel.frames; ++frame) by_band.push_back(mel.frame(frame)[band]);
  }
  io::write_npy(path, by_band, {mel.bands, mel.frames});
}

}  // namespace tacodca::cli
