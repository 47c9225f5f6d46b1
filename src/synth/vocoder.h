#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include "audio/chunked_vocoder.h"
#include "audio/settings.h"
#include "audio/wave.h"

namespace tacodca::model {
class SourceFilter;
}

namespace tacodca::synth {

class HifiGan;

inline constexpr const char* kGriffinLim = "griffin-lim";
inline constexpr double kMaxSemitones = 12;

/// What turns mels into sound: Griffin-Lim, a HiFi-GAN, or the source-filter vocoder that a run trains.
class Vocoder {
 public:
  /// `name` is kGriffinLim, a HiFi-GAN's file, or a voice or run that has a vocoder. Throws io::InputError,
  /// naming each field, if that was made for other mels than these.
  explicit Vocoder(const audio::MelSettings& settings, const std::string& name = kGriffinLim,
                   const std::string& device = "cpu");
  /// A voice's or a run's own vocoder, or Griffin-Lim if it has none.
  static Vocoder of_voice(const audio::MelSettings& settings, const std::filesystem::path& model,
                          const std::string& device = "cpu");

  /// The mels that a vocoder was made for.
  static audio::MelSettings settings_of(const std::string& file);

  /// The same, speaking higher or lower with the same formants. Throws io::InputError beyond kMaxSemitones,
  /// or for any shift by a vocoder that has no pitch of its own.
  Vocoder transposed(double semitones) const;

  /// Returns frames * hop samples.
  audio::Wave operator()(const audio::Spectrogram& mel) const;

  /// For frames that are still coming. `add` gives the samples that have become final, and `finish` the rest.
  struct Stream {
    std::function<std::vector<float>(const audio::Spectrogram&)> add;
    std::function<std::vector<float>()> finish;
  };
  /// It must not outlive this.
  Stream stream() const;
  /// The same, but a voice's own vocoder waits for no whole block. Its rounding then depends on the portions.
  Stream eager_stream() const;
  /// Chunks of a chosen length, each vocoded by itself. It must not outlive this.
  audio::ChunkedVocoder in_chunks(int chunk_frames) const;

  /// Whether one call already uses every thread.
  bool is_neural() const { return hifigan_ || source_filter_; }
  /// Its samples are within full scale, and a stream's are exactly those of one call.
  bool is_source_filter() const { return source_filter_ != nullptr; }

 private:
  void require_settings(const audio::MelSettings& needed, const std::filesystem::path& file) const;

  audio::MelSettings settings_;
  std::shared_ptr<const HifiGan> hifigan_;
  std::shared_ptr<const model::SourceFilter> source_filter_;
  double semitones_ = 0;
};

}  // namespace tacodca::synth
