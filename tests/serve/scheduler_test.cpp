#include "synth/scheduler.h"

#include <gtest/gtest.h>

#include <list>
#include <semaphore>
#include <thread>

namespace tacodca::synth {
namespace {

const Synthesizer& stored_voice() {
  static const Synthesizer synthesizer(TACODCA_SOURCE_DIR "/tests/cli/stored/version1/voice.safetensors");
  return synthesizer;
}

/// So many sentences, each of other phones.
text::Speech sentences_of_phones(int count, int first = 0) {
  text::Speech speech;
  for (int index = first; index < first + count; ++index) {
    std::string phones = "pau";
    for (int place = 0; place < 3 + index % 7; ++place)
      phones += {' ', static_cast<char>('a' + (index + place * place) % 12)};
    speech.pieces.push_back(text::prepare_speech(stored_voice().frontend(), phones).pieces.front());
  }
  return speech;
}

class Hearer {
 public:
  Hearer(Scheduler& scheduler, text::Speech speech, const SpeakOptions& options = {})
      : stream_(scheduler, stored_voice(), stored_voice().vocoder(), options, [this] { ready_.release(); }) {
    stream_.say(std::move(speech));
    stream_.close();
  }

  const Portion& hear_more() {
    if (!ready_.try_acquire_for(std::chrono::minutes(2))) throw std::runtime_error("no sound comes");
    Portion more = stream_.take();
    heard_.samples.insert(heard_.samples.end(), more.samples.begin(), more.samples.end());
    std::ranges::move(more.pieces, std::back_inserter(heard_.pieces));
    heard_.ended = more.ended;
    return heard_;
  }
  const Portion& hear_all() {
    while (!heard_.ended) hear_more();
    return heard_;
  }

 private:
  std::counting_semaphore<> ready_{0};
  SpeechStream stream_;
  Portion heard_;
};

TEST(Scheduler, MakesTheMelsAndPausesThatSpeakMakes) {
  Scheduler scheduler(2);
  for (const double rate : {1.0, 0.25, 1.7, 4.0}) {
    const SpeakOptions options{.seed = 7, .rate = rate};
    const Spoken spoken = stored_voice().speak_each({sentences_of_phones(4)}, options).front();
    const Portion heard = Hearer(scheduler, sentences_of_phones(4), options).hear_all();
    ASSERT_EQ(heard.pieces.size(), 4);
    for (std::size_t index = 0; index < 4; ++index) {
      EXPECT_EQ(heard.pieces[index].mel.values, spoken.pieces[index].mel.values) << rate;
      EXPECT_EQ(heard.pieces[index].alignment.peaks(), spoken.pieces[index].alignment.peaks());
    }
    EXPECT_EQ(std::ssize(heard.samples), spoken.frames() * spoken.settings.hop_size) << rate;
  }
}

TEST(Scheduler, StreamsShareBatchesAndEachSoundsAsAlone) {
  constexpr int kStreams = 24;
  Scheduler shared(2);
  std::vector<text::Speech> texts(kStreams);
  for (int index = 0; index < kStreams; ++index) texts[index] = sentences_of_phones(1, index);
  std::list<Hearer> together;
  for (const text::Speech& text : texts)
    together.emplace_back(shared, text, SpeakOptions{.seed = together.size()});

  Scheduler idle(1);
  std::uint64_t index = 0;
  for (Hearer& hearer : together) {
    EXPECT_TRUE(hearer.hear_all().samples == Hearer(idle, texts[index], {.seed = index}).hear_all().samples)
        << index;
    ++index;
  }
  EXPECT_EQ(shared.counts().sentences, kStreams);
  EXPECT_LT(shared.counts().batches, kStreams);
  EXPECT_EQ(idle.counts().batches, kStreams);
}

TEST(Scheduler, AStreamThatIsNotReadWaitsAndHoldsUpNoOther) {
  Scheduler scheduler(1);
  Hearer slow(scheduler, sentences_of_phones(80));
  EXPECT_FALSE(slow.hear_more().ended);
  EXPECT_FALSE(Hearer(scheduler, sentences_of_phones(10)).hear_all().samples.empty());
  std::this_thread::sleep_for(std::chrono::milliseconds(300));
  EXPECT_LT(scheduler.counts().sentences, 60);
  EXPECT_EQ(slow.hear_all().pieces.size(), 80);
}

TEST(Scheduler, ADestroyedStreamFreesItsWork) {
  Scheduler scheduler(1);
  Hearer(scheduler, sentences_of_phones(500)).hear_more();
  const std::int64_t begun = scheduler.counts().sentences;
  Hearer(scheduler, sentences_of_phones(1)).hear_all();
  EXPECT_EQ(scheduler.counts().sentences, begun + 1);
  EXPECT_EQ(scheduler.counts().decoding, 0);
}

TEST(Scheduler, AFailureReachesItsStreamAndTheWorkerGoesOn) {
  Scheduler scheduler(1);
  text::Speech damaged = sentences_of_phones(1);
  damaged.pieces[0].ids[0] = 1'000'000;
  EXPECT_THROW(Hearer(scheduler, damaged).hear_all(), std::exception);
  EXPECT_FALSE(Hearer(scheduler, sentences_of_phones(1)).hear_all().samples.empty());
  EXPECT_EQ(scheduler.counts().decoding, 0);
}

TEST(Scheduler, AStreamWithNothingToSayEnds) {
  Scheduler scheduler(1);
  EXPECT_TRUE(Hearer(scheduler, {}).hear_all().samples.empty());
}

}  // namespace
}  // namespace tacodca::synth
