#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "corpus/manifest.h"

namespace tacodca::corpus {

// The parsers of metadata. They take UTF-8 text with '\n' line ends and never touch the disk: `file` only
// labels rows and messages. Any bytes give a Manifest or an io::InputError.

struct MetadataOptions {
  std::vector<std::string> columns;  ///< As data.columns.
  bool phones = false;               ///< Prefer a column of phones to the text.
};

/// Calls parse_table, parse_json_manifest or parse_festvox, whichever the text looks like.
Manifest parse_metadata(std::string_view text, const std::filesystem::path& file,
                        const MetadataOptions& options = {});

/// LJSpeech, Piper, Coqui, Common Voice and file lists.
Manifest parse_table(std::string_view text, const std::filesystem::path& file,
                     const MetadataOptions& options = {});

/// NeMo's JSON Lines, or the same objects in an array.
Manifest parse_json_manifest(std::string_view text, const std::filesystem::path& file,
                             const MetadataOptions& options = {});

/// Festvox's txt.done.data: ( id "text" ).
Manifest parse_festvox(std::string_view text, const std::filesystem::path& file);

/// The contents of a Kaldi data folder; `utt2spk` and `segments` may be empty.
struct KaldiFiles {
  std::string text;
  std::string wav_scp;
  std::string utt2spk;
  std::string segments;
};

Manifest parse_kaldi(const KaldiFiles& files, const std::filesystem::path& folder);

}  // namespace tacodca::corpus
