#pragma once

#include <filesystem>
#include <functional>
#include <string_view>

#include "synth/synthesizer.h"

namespace tacodca::synth {

/// Where sound waits for its end. Sound that has waited is turned down as a whole if it passes full scale,
/// and a pipe is told its length. Other sound is encoded as it comes, through a limiter.
enum class Holding {
  kNone,
  kInMemory,
  kOnDisk  ///< Beside the file. A pipe or a device has no such place, and holds nothing.
};

/// "-", and the system's names for it.
bool is_standard_output(const std::filesystem::path& path);
/// Throws std::runtime_error on a failure.
void write_standard_output(std::string_view bytes);

/// Writes the sound that `produce` hands over, in the format that the extension names. If that throws, the
/// old file stays. Throws io::InputError for another format, or for one of a run's own files.
void write_sound(const std::filesystem::path& path, int sample_rate, Holding holding,
                 const std::function<void(const SoundSink&)>& produce);

}  // namespace tacodca::synth
