#include "cli/output.h"

#include <iostream>

#include "io/npy.h"

namespace tacodca::cli {

void print_json(const Json& json) {
  std::cout << json.dump(-1, ' ', false, Json::error_handler_t::replace) << '\n';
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
