#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace tacodca::onnx {

/// The files of an exported voice, which take their names from the graph's.
struct VoiceFiles {
  explicit VoiceFiles(const std::filesystem::path& out);

  std::filesystem::path graph;
  std::filesystem::path config;   ///< For Piper.
  std::filesystem::path tokens;   ///< For sherpa-onnx, as is the lexicon.
  std::filesystem::path lexicon;  ///< Only a voice that reads English phones has one.
};

/// Writes a MODEL as one graph from ids to sound, or with `mel_only` to mels and attention, and returns the
/// files that it wrote. `overrides` are as for --set. Throws io::InputError for a voice that has no such
/// graph.
std::vector<std::string> export_voice(const std::filesystem::path& model, const VoiceFiles& files,
                                      bool mel_only, const std::vector<std::string>& overrides);

}  // namespace tacodca::onnx
