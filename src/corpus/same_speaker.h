#pragma once

#include <filesystem>

#include "corpus/corpus.h"

namespace tacodca::corpus {

/// Compares the sound of a corpus's speakers, whose names may be those of sessions or chapters. Throws
/// io::InputError about `path`, with the keys that settle it, if some sound like another person than the
/// largest does. A speaker with only a few seconds of speech is not judged.
void require_same_speaker(const Corpus& corpus, const std::filesystem::path& path);

}  // namespace tacodca::corpus
