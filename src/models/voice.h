#pragma once

#include <filesystem>
#include <map>

#include "config/recipe.h"
#include "io/safetensors.h"
#include "models/tacotron2/tacotron2.h"
#include "text/frontend.h"

namespace tacodca::model {

/// Of voices and of checkpoints, which are voices with more in them. docs/formats.md describes both.
inline constexpr int kModelFileVersion = 1;

/// All that is needed to speak.
struct Voice {
  config::Recipe recipe;
  text::Frontend frontend;
  Tacotron2 model;
  int r = 1;                     ///< As last trained.
  std::int64_t step = 0;         ///< Steps trained.
  double frames_per_token = 1;   ///< The speaker's pace.
  bool fused_is_faulty = false;  ///< On this machine, as found at the start of training. It is not stored.

  attention::Path path() const {
    return recipe.train.kernels == "reference" || fused_is_faulty ? attention::Path::kReference
                                                                  : attention::Path::kFused;
  }
};

/// The contents of a safetensors file, not yet written.
struct ModelFile {
  std::vector<NamedTensor> tensors;
  std::map<std::string, std::string> metadata;

  void write(const std::filesystem::path& path) const;
};

/// The tensors are the model's own, not copies.
ModelFile to_file(const Voice& voice);

/// `path` is a voice, a checkpoint or a run folder.
Voice load_voice(const std::filesystem::path& path);
Voice voice_from(const io::SafetensorsFile& file, const std::filesystem::path& path);

/// Fills each tensor from the one of its name. One that is missing or of another shape is an error.
void read_tensors(const io::SafetensorsFile& file, const std::filesystem::path& path,
                  const std::vector<NamedTensor>& tensors);

}  // namespace tacodca::model
