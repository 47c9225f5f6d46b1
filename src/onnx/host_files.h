#pragma once

// What Piper and sherpa-onnx read beside a voice's graph.

#include <optional>

#include "models/voice.h"
#include "onnx/graph/graph.h"
#include "onnx/spelling.h"

namespace tacodca::onnx {

inline constexpr const char* kSyntheticNotice = "This voice's speech is synthetic. It was made with tacodca.";

/// The row of the speaker embedding for each speaker id. Hosts choose id 0 unless they are told otherwise, so
/// that is the default speaker.
Ints speaker_rows(const model::Voice& voice);

Metadata graph_metadata(const model::Voice& voice);

/// X.onnx.json, for a voice that hosts list as `name`. With no spelling, the ids are the voice's own.
std::string piper_config(const model::Voice& voice, const std::string& name,
                         const std::optional<Spelling>& spelling);

std::string sherpa_tokens(const Spelling& spelling);

/// English words, numbers and the voice's own entries, in IPA. Empty for a voice that reads no English
/// phones.
std::string sherpa_lexicon(const text::Frontend& frontend, const Spelling& spelling);

}  // namespace tacodca::onnx
