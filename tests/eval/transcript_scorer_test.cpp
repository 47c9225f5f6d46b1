#include "eval/transcript_scorer.h"

#include "io/builtin.h"
#include "tacodca/synth.h"

namespace tacodca::eval {
namespace {

TEST(TranscriptScorer, FlagsAnotherSentenceAtAnyRateAndLevelAndJudgesNoTextThatItCannotRead) {
  const std::string said = "The old sailor painted the garden gate.";
  audio::Wave clip =
      audio::resample(synth::Synthesizer(io::kBaseVoice).speak(said, {.seed = 5}).wave(), 16000);
  for (float& sample : clip.samples) sample *= 0.1F;
  clip.samples.insert(clip.samples.begin(), 16000, 0);
  const TranscriptScorer scorer(io::kBaseVoice);
  EXPECT_LT(scorer.suspicion(clip, said).value(), kWrongTranscript);
  EXPECT_GT(scorer.suspicion(clip, "My neighbor has forgotten his keys.").value(), kWrongTranscript);
  EXPECT_GT(scorer.suspicion({16000, {}}, said).value(), kWrongTranscript);
  for (const char* text : {"", "...", "No.", "老水手把花园的门漆成了绿色，然后回家了。"})
    EXPECT_FALSE(scorer.suspicion(clip, text)) << text;
}

}  // namespace
}  // namespace tacodca::eval
