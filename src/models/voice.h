#pragma once

#include <filesystem>

#include "config/recipe.h"
#include "models/tacotron2/tacotron2.h"
#include "ops/state_dict.h"
#include "text/frontend.h"

namespace tacodca::model {

/// The format version of voices and of checkpoints, which are voices with more in them. docs/formats.md
/// describes both.
inline constexpr int kModelFileVersion = 1;

struct Speaker {
  std::string name;
  double frames_per_token = 1;  ///< The pace.
};

/// All that is needed to speak. It does not say how to run: that is an ops::ExecutionContext.
struct Voice {
  config::Recipe recipe;
  text::Frontend frontend;
  Tacotron2 model;
  int r = 1;                      ///< The reduction factor, as last trained.
  std::int64_t step = 0;          ///< Steps trained.
  double frames_per_token = 1;    ///< The pace, over all speakers.
  std::vector<Speaker> speakers;  ///< The rows of the speaker embedding, if any. A lone one may have no name.

  double pace_of(const data::Conditioning& conditioning) const {
    return speakers.empty() ? frames_per_token : speakers[conditioning.speaker].frames_per_token;
  }
  /// Empty for a voice that does not tell speakers apart.
  std::vector<std::string> speaker_names() const;
  /// The rows of the speakers that users are offered. A voice that has no speakers gives row 0.
  std::vector<int> offered_rows() const;
  std::vector<std::string> offered_names() const;
  /// Selects a speaker by name. A voice with one speaker, or a default, needs no name. Throws
  /// io::InputError with the list of names.
  data::Conditioning conditioning(const std::string& name) const;
};

/// The tensors are the model's own, not copies.
ops::StateDict to_file(const Voice& voice);
/// Replaces the list of speakers that to_file() wrote.
void store_speakers(const std::vector<Speaker>& speakers, ops::StateDict& file);
Voice voice_from(const ops::StateDict& file, at::Device device = at::kCPU);

/// `path` is a voice, a checkpoint or a run folder. `overrides` are as for --set, and one that a trained
/// voice cannot follow is refused. Throws io::InputError, also for weights that are not finite.
Voice load_voice(const std::filesystem::path& path, at::Device device = at::kCPU,
                 const std::vector<std::string>& overrides = {});

}  // namespace tacodca::model
