#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "tacodca/audio.h"
#include "text/frontend.h"

namespace tacodca::data {

class Features;

/// One usable clip with its transcript.
struct Utterance {
  std::string id;  ///< Unique in the dataset, and safe as a file name.
  std::filesystem::path audio;
  std::filesystem::path source_file;  ///< Where the transcript is written.
  long source_line = 0;
  std::string speaker;
  std::string text;  ///< The transcript after cleaning.
  std::vector<std::int32_t> tokens;
  int frames = 0;      ///< The mel's length, after trimming.
  double seconds = 0;  ///< The clip's length before trimming.
  double trim_start_seconds = 0;
  double segment_start_seconds = 0;  ///< Where the clip begins in `audio`.
  double segment_end_seconds = 0;    ///< 0 when the clip is the whole file.
  std::string feature_key;           ///< Names the clip's entry in the feature cache.
  std::string written;               ///< The transcript before cleaning, which may turn it into phones.
  int first_frame = -1;              ///< Where a piece begins in its clip's mel; -1 for a whole clip.
};

/// A checked corpus. Both lists are sorted by id, so the order of the metadata's rows does not matter.
struct Dataset {
  text::Frontend frontend = text::Frontend();
  std::vector<Utterance> train;
  std::vector<Utterance> held_out;
  std::vector<float> mel_mean;       ///< [bands], over the frames of the training clips.
  std::vector<float> mel_deviation;  ///< [bands], never zero.
  std::shared_ptr<const Features> features;
  /// The speakers of the voice that it is read for; empty if the voice does not tell speakers apart.
  std::vector<std::string> speakers;
  std::vector<std::string> offered;  ///< The recipe's model.offered_speakers.

  /// The index of the clip's speaker in `speakers`. Throws io::InputError if it has none.
  int speaker_of(const Utterance& utterance) const;

  /// The log-mel in the preset's own units: [utterance.frames, bands]. Safe to call from any thread.
  /// It is read from the cache each time, and made again if the entry has gone or is damaged.
  audio::Spectrogram mel(const Utterance& utterance) const;

  /// The samples that the mel was taken from: mono, at the mel's rate, trimmed and levelled.
  std::vector<float> samples(const Utterance& utterance) const;
};

/// Fills in `mel_mean` and `mel_deviation`. The result is the same, to the bit, for any number of threads.
void measure_mel_statistics(Dataset& dataset, int bands, int threads);

}  // namespace tacodca::data
