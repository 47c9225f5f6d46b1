#include "corpus/segment/clips.h"

#include "corpus/segment/strays.h"
#include "tests/corpus/test_corpus.h"

namespace tacodca::corpus {
namespace {

/// Phrases and their matches, as the search would leave them.
class MatchedReading {
 public:
  explicit MatchedReading(std::string_view text) : script_(read_script(text, "en")) {}

  /// Words [first, end), or a sound that was not found if there are none.
  MatchedReading& add(int first, int end, double seconds, double pause_seconds = 0.6, float misfit = 0) {
    const audio::Pause before = phrases_.empty() ? audio::Pause{0, 1} : phrases_.back().after;
    const auto frames = static_cast<std::size_t>(seconds * kPhraseFramesPerSecond);
    phrases_.push_back({0,
                        before,
                        {before.end + seconds, before.end + seconds + pause_seconds},
                        std::vector<float>(frames * kCepstralFeatures)});
    matches_.push_back({end > first, first, end, 1, misfit});
    return *this;
  }

  /// Sets how certain the word is at which the last phrase begins.
  MatchedReading& with_start_certainty(float frames) {
    matches_.back().start_certainty_frames = frames;
    if (matches_.size() > 1) matches_[matches_.size() - 2].end_certainty_frames = frames;
    return *this;
  }

  std::vector<ChosenClip> clips() {
    drop_stray_matches(phrases_, script_, matches_);
    return choose_clips(phrases_, matches_, script_);
  }

  /// Each clip's first phrase, and its text.
  Strings texts() {
    Strings texts;
    for (const ChosenClip& clip : clips())
      texts.push_back(std::to_string(clip.first_phrase) + ' ' +
                      text_of(std::span(script_).subspan(clip.first_word, clip.end_word - clip.first_word)));
    return texts;
  }

 private:
  Script script_;
  std::vector<Phrase> phrases_;
  std::vector<Match> matches_;
};

constexpr std::string_view kFiveSentences = "Go on. Not read. Stop it. Not heard. Come back.";

TEST(Clips, AShortMatchIsBelievedOnlyInItsPlace) {
  EXPECT_EQ(MatchedReading(kFiveSentences).add(0, 2, 6).add(4, 6, 2).add(8, 10, 6).texts(),
            (Strings{"0 Go on.", "1 Stop it.", "2 Come back."}));
  EXPECT_EQ(MatchedReading(kFiveSentences).add(0, 2, 6).add(8, 10, 2).add(2, 4, 6).texts(),
            (Strings{"0 Go on.", "2 Not read."}));
  EXPECT_EQ(MatchedReading(kFiveSentences).add(0, 2, 6).add(2, 4, 6).add(0, 2, 2).add(4, 6, 6).texts(),
            (Strings{"0 Go on.", "1 Not read.", "3 Stop it."}));
}

TEST(Clips, APhraseWithAStretchThatDoesNotFitIsLeftOut) {
  EXPECT_EQ(MatchedReading(kFiveSentences).add(0, 2, 6).add(2, 4, 2, 0.6, 40).add(4, 6, 2, 0.6, 20).texts(),
            (Strings{"0 Go on.", "2 Stop it."}));
}

TEST(Clips, TheClosureOfAStopIsNoPlaceToCut) {
  // The last syllable of "completed" was taken for "It".
  EXPECT_EQ(
      MatchedReading("Work completed. It was late.").add(0, 2, 6, 0.12).add(2, 3, 0.2).add(3, 5, 2).texts(),
      Strings{"0 Work completed. It was late."});
  // Or for no word at all.
  EXPECT_NEAR(MatchedReading("Work completed.").add(0, 2, 6, 0.12).add(0, 0, 0.4).clips().at(0).end_seconds,
              7.77, 0.01);
}

TEST(Clips, ALongPauseThatTheTextDoesNotForetellEndsAClip) {
  const auto clips_with = [](std::string_view text, double pause_seconds) {
    return MatchedReading(text).add(0, 2, 4, pause_seconds).add(2, 4, 4).texts().size();
  };
  EXPECT_EQ(clips_with("Go on and stop.", 0.25), 1);
  EXPECT_EQ(clips_with("Go on and stop.", 0.5), 2);
  EXPECT_EQ(clips_with("Go on, then stop.", 0.5), 1);
  EXPECT_EQ(clips_with("Go on, then stop.", 1), 2);
}

TEST(Clips, OfTwoMarksTheOneWithASurePauseIsCut) {
  const auto first_clip = [](double first_pause, double second_pause) {
    MatchedReading reading("Go on, stop there, come back.");
    return reading.add(0, 2, 5, first_pause).add(2, 4, 4, second_pause).add(4, 6, 5).texts().at(0);
  };
  EXPECT_EQ(first_clip(0.4, 0.12), "0 Go on,");
  EXPECT_EQ(first_clip(0.12, 0.4), "0 Go on, stop there,");
}

TEST(Clips, NoClipBeginsOrEndsWhereAnotherWordFitsNearlyAsWell) {
  const auto texts = [](float certainty) {
    return MatchedReading("Go on. Stop there.")
        .add(0, 2, 6)
        .add(2, 4, 3)
        .with_start_certainty(certainty)
        .texts();
  };
  EXPECT_EQ(texts(10), (Strings{"0 Go on.", "1 Stop there."}));
  EXPECT_EQ(texts(0.5), Strings{"0 Go on. Stop there."});
  EXPECT_EQ(MatchedReading("Printing, then, is an art.").add(1, 5, 6).with_start_certainty(2).texts(),
            Strings{});
}

TEST(Clips, AFinalStopThatIsHeldStaysWithItsWord) {
  const auto end_with = [](double closure_seconds, double pause_seconds) {
    MatchedReading reading("Good night. Go on.");
    return reading.add(0, 2, 6, closure_seconds)
        .add(0, 0, 0.1, pause_seconds)
        .add(2, 4, 6)
        .clips()
        .at(0)
        .end_seconds;
  };
  EXPECT_NEAR(end_with(0.3, 0.8), 7.65, 0.01);
  EXPECT_NEAR(end_with(0.3, 0.25), 7.15, 0.01);  // This is the breath before the next sentence.
}

TEST(Clips, NoCutIsOneVeryShortWordFromAMark) {
  EXPECT_EQ(MatchedReading("Look there, a bird flies.").add(0, 3, 4, 0.5).add(3, 5, 4).texts().size(), 1);
  EXPECT_EQ(MatchedReading("Look over it, then stop.").add(0, 2, 4, 0.5).add(2, 5, 4).texts().size(), 1);
}

TEST(Clips, ALongSentenceIsCutAtAMarkAndNeverAtAHyphen) {
  EXPECT_EQ(MatchedReading("Go on, then stop there.").add(0, 2, 5).add(2, 4, 4, 0.25).add(4, 5, 5).texts(),
            (Strings{"0 Go on,", "1 then stop there."}));
  EXPECT_EQ(MatchedReading("A well known place.").add(0, 2, 7).add(2, 4, 7).texts().size(), 2);
  EXPECT_EQ(MatchedReading("A well-known place.").add(0, 2, 7).add(2, 4, 7).texts(), Strings{});
}

}  // namespace
}  // namespace tacodca::corpus
