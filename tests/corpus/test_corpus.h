#pragma once

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <numbers>
#include <random>
#include <string>
#include <vector>

#include "audio/wave.h"
#include "check/check.h"
#include "config/load.h"
#include "io/hash.h"
#include "tests/support/error_of.h"
#include "tests/support/temp_dir.h"

namespace tacodca::corpus {

using Strings = std::vector<std::string>;
using tacodca::testing::contains;
using tacodca::testing::error_of;

/// Stands in for speech: a hum with breath over the whole band, swelling like syllables.
inline audio::Wave babble(std::uint64_t seed, double seconds = 0.4, int sample_rate = 22050) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<float> breath(-0.03F, 0.03F);
  const double pitch = 120 + static_cast<double>(seed % 100);
  audio::Wave wave{sample_rate, std::vector<float>(std::lround(seconds * sample_rate))};
  for (std::size_t index = 0; index < wave.samples.size(); ++index) {
    const double turns = 2 * std::numbers::pi * static_cast<double>(index) / sample_rate;
    const double swell = 0.6 + 0.4 * std::sin(5 * turns);
    wave.samples[index] = static_cast<float>(swell * (0.3 * std::sin(pitch * turns) + breath(random)));
  }
  return wave;
}

inline audio::Wave with_silence(audio::Wave wave, double at_seconds, double seconds) {
  wave.samples.insert(wave.samples.begin() + std::lround(at_seconds * wave.sample_rate),
                      std::lround(seconds * wave.sample_rate), 0.0F);
  return wave;
}

/// A corpus in a fresh folder named "voice", with a cache of its own beside it.
class TestCorpus {
 public:
  std::filesystem::path path(const std::string& name = "") const {
    return name.empty() ? dir_ / "voice" : (dir_ / "voice" / name).lexically_normal();
  }
  void write(const std::string& name, std::string_view bytes) const { dir_.write(path(name), bytes); }
  void write(const std::string& name, const audio::Wave& wave) const { write(name, audio::encode_wav(wave)); }

  /// Each gets a sound of its own. All are WAV inside: the decoder goes by content.
  void add_clips(const Strings& names) const {
    for (const std::string& name : names) write(name, babble(io::hash_bytes(name)));
  }

  /// wavs/c0.wav and so on, with a metadata.csv whose rows are returned.
  Strings add_rows(int count) const {
    Strings rows;
    std::string metadata;
    for (int index = 0; index < count; ++index) {
      const std::string id = "c" + std::to_string(index);
      write("wavs/" + id + ".wav", babble(index, 0.2));
      rows.push_back(id + "|Go " + static_cast<char>('a' + index % 26) + static_cast<char>('a' + index / 26) +
                     ".\n");
      metadata += rows.back();
    }
    write("metadata.csv", metadata);
    return rows;
  }

  config::Recipe recipe(const Strings& overrides = {}) const {
    return config::parse_recipe("[data]\npath = 'voice'\ncache_dir = 'cache'\n", dir_ / "voice.toml",
                                overrides);
  }
  CheckResult check(const Strings& overrides = {}, const CheckOptions& options = {}) const {
    return check_corpus(recipe(overrides), options);
  }
  std::string refusal(const Strings& overrides = {}) const {
    return error_of([&] { check(overrides); });
  }

 private:
  tacodca::testing::TempDir dir_;
};

/// Held-out ones too, by id.
inline std::vector<data::Utterance> all_utterances(const CheckResult& result) {
  std::vector<data::Utterance> all = result.dataset.train;
  all.insert(all.end(), result.dataset.held_out.begin(), result.dataset.held_out.end());
  std::ranges::sort(all, {}, &data::Utterance::id);
  return all;
}

inline Strings ids_of(const std::vector<data::Utterance>& utterances) {
  Strings ids(utterances.size());
  std::ranges::transform(utterances, ids.begin(), &data::Utterance::id);
  return ids;
}

/// "LINE kind" for each problem of one severity.
inline Strings lines_and_kinds(const std::vector<Problem>& problems, Severity severity) {
  Strings found;
  for (const Problem& problem : problems) {
    if (problem.severity == severity) found.push_back(std::to_string(problem.line) + " " + problem.kind);
  }
  return found;
}

inline Strings left_out(const CheckResult& result) {
  return lines_and_kinds(result.problems, Severity::kUnusable);
}
inline Strings warnings(const CheckResult& result) {
  return lines_and_kinds(result.problems, Severity::kWarning);
}

}  // namespace tacodca::corpus
