#include "synth/scheduler.h"

#include <condition_variable>
#include <limits>
#include <list>
#include <mutex>
#include <thread>

#include "synth/decoding.h"
#include "synth/listening.h"
#include "synth/pieces.h"

namespace tacodca::synth {
namespace {

/// A listener with no sound yet gives way only to those who would run dry sooner than this.
constexpr double kFirstSoundSeconds = 0.1;
/// A stream with less speech in hand starts a batch. The batch then takes sentences from much further on, of
/// every stream, so that they are not decoded one by one as each falls due.
constexpr double kStartUnderSeconds = 6;
constexpr double kJoinUnderSeconds = 30;
constexpr std::size_t kMostBatchRows = 16;
constexpr double kMostUntakenSeconds = 6;

/// Runs `work` without the lock, and returns what it threw.
template <class Work>
std::exception_ptr unlocked(std::unique_lock<std::mutex>& lock, const Work& work) {
  std::exception_ptr failure;
  lock.unlock();
  try {
    work();
  } catch (...) {
    failure = std::current_exception();
  }
  lock.lock();
  return failure;
}

void fail_stream(Listening& stream, const std::exception_ptr& failure) {
  if (!stream.wanted()) return;
  stream.failure = failure;
  stream.on_ready();
}

}  // namespace

struct BatchRow {
  std::shared_ptr<Listening> stream;
  PendingSentence* sentence;  // It may be gone once it has a result.

  double due() const { return stream->wanted() ? stream->due(*sentence) : 0; }
};

struct SharedBatch {
  std::vector<BatchRow> rows;
  std::optional<Decoding> decoding;
  std::int64_t running = 0;  // As counted in Counts::decoding.
  bool busy = true;          // A worker has `decoding` to itself.
};

class Scheduler::Queue {
 public:
  Queue(int workers, const std::string& device) {
    for (int worker = 0; worker < workers; ++worker)
      workers_.emplace_back([this, device](const std::stop_token& stop) { work(device, stop); });
  }

  /// Calls `change` under the lock, and has a worker look at what it changed.
  template <class Change>
  auto update(const Change& change) {
    const std::scoped_lock lock(mutex_);
    changed_.notify_one();
    return change(streams_);
  }

  Counts counts() {
    const std::scoped_lock lock(mutex_);
    return counts_;
  }

 private:
  using Lock = std::unique_lock<std::mutex>;
  using Batches = std::list<SharedBatch>;
  using Task = std::function<void(Lock&)>;

  void work(const std::string& device, const std::stop_token& stop) {
    ops::open_device(device);
    Lock lock(mutex_);
    Task task;
    while (changed_.wait(lock, stop, [&] { return (task = most_urgent()) != nullptr; }) &&
           !stop.stop_requested()) {
      changed_.notify_one();  // There may be a second.
      std::exchange(task, nullptr)(lock);
    }
  }

  Task most_urgent() {
    Task best;
    double earliest = std::numeric_limits<double>::infinity();
    const auto offer = [&](double due, const auto& task) {
      if (due >= earliest) return;
      earliest = due;
      best = task;
    };
    for (const std::shared_ptr<Listening>& stream : streams_) {
      if (!stream->wanted() || stream->seconds_untaken() > kMostUntakenSeconds) continue;
      if (!stream->rendering && stream->has_portion())
        offer(stream->runs_dry, [stream](Lock& lock) { render(*stream, lock); });
      if (const auto coming = stream->coming(kStartUnderSeconds); !coming.empty()) {
        const BatchRow first{stream, coming.front()};
        // A hair later, so that a tie goes to work that has begun.
        offer(first.due() + 1e-3, [this, first](Lock& lock) { begin_batch(first, lock); });
      }
    }
    for (auto batch = batches_.begin(); batch != batches_.end(); ++batch) {
      if (batch->busy) continue;
      for (const std::int64_t row : batch->decoding->running())
        offer(batch->rows[row].due(), [this, batch](Lock& lock) { decode(batch, lock); });
    }
    return best;
  }

  /// Opening sentences share a batch only with each other, as every further row delays their first sound.
  std::vector<BatchRow> rows_beside(const BatchRow& first) const {
    const bool opening = first.stream->opens_with(*first.sentence);
    std::vector<BatchRow> rows{first};
    for (const std::shared_ptr<Listening>& stream : streams_) {
      if (!stream->wanted() || &stream->generator != &first.stream->generator) continue;
      for (PendingSentence* sentence : stream->coming(kJoinUnderSeconds)) {
        if (stream->opens_with(*sentence) != opening) break;
        if (sentence != first.sentence) rows.push_back({stream, sentence});
      }
    }
    std::ranges::stable_sort(std::span(rows).subspan(1), {}, &BatchRow::due);
    rows.resize(std::min(rows.size(), kMostBatchRows));
    return rows;
  }

  void begin_batch(const BatchRow& first, Lock& lock) {
    const auto batch = batches_.insert(batches_.end(), SharedBatch{rows_beside(first)});
    for (const BatchRow& row : batch->rows) row.sentence->begun = true;
    batch->running = std::ssize(batch->rows);
    ++counts_.batches;
    counts_.sentences += batch->running;
    counts_.decoding += batch->running;
    std::vector<data::Example> examples;
    for (const BatchRow& row : batch->rows) examples.push_back(std::move(row.sentence->example));
    put_aside(batch, unlocked(lock, [&] { batch->decoding.emplace(first.stream->generator, examples); }));
  }

  /// As many steps as a first portion takes.
  void decode(Batches::iterator batch, Lock& lock) {
    struct Decoded {
      bool wanted = false;
      audio::Spectrogram frames;
      std::optional<Generated> result;
    };
    batch->busy = true;
    std::vector<Decoded> rows(batch->rows.size());
    for (std::size_t row = 0; row < rows.size(); ++row) rows[row].wanted = batch->rows[row].stream->wanted();
    const Spoken& form = batch->rows.front().stream->form;
    Decoding& decoding = *batch->decoding;

    const std::exception_ptr failure = unlocked(lock, [&] {
      decoding.drop_if([&](std::size_t row) { return !rows[row].wanted; });
      audio::Spectrogram step(form.r, form.settings.bands);
      for (int frames = 0; frames <= kFirstPortionFrames && !decoding.running().empty(); frames += form.r) {
        decoding.step([&](std::size_t row, std::span<const float> values, bool ended) {
          std::ranges::copy(values, step.values.begin());
          rows[row].frames.append(step);
          if (ended) rows[row].result = decoding.take(row);
        });
      }
    });
    for (std::size_t row = 0; row < rows.size(); ++row) {
      if (rows[row].frames.frames == 0) continue;
      PendingSentence& sentence = *batch->rows[row].sentence;
      sentence.decoded.append(rows[row].frames);
      sentence.result = std::move(rows[row].result);
      if (sentence.result && !sentence.result->stopped) ++counts_.cut_off;
    }
    put_aside(batch, failure);
  }

  void put_aside(Batches::iterator batch, const std::exception_ptr& failure) {
    const std::int64_t running = failure ? 0 : std::ssize(batch->decoding->running());
    counts_.decoding -= std::exchange(batch->running, running) - running;
    batch->busy = false;
    if (failure) {
      for (const BatchRow& row : batch->rows) fail_stream(*row.stream, failure);
    }
    if (running == 0) batches_.erase(batch);
  }

  static void render(Listening& stream, Lock& lock) {
    PendingSentence& sentence = stream.sentences.front();
    const int count = std::min(sentence.decoded.frames, stream.portion_frames());
    const bool ended = count == sentence.decoded.frames;
    const audio::Spectrogram frames = sentence.decoded.slice(0, count);
    sentence.decoded = sentence.decoded.slice(count, sentence.decoded.frames);
    stream.rendering = true;

    std::vector<float> samples;
    std::optional<SpokenPiece> piece;
    const std::exception_ptr failure = unlocked(lock, [&] {
      if (!stream.renderer) stream.renderer.emplace(stream.generator, stream.vocoder, stream.form.rate);
      samples.resize(static_cast<std::size_t>(std::exchange(stream.pause_frames, 0)) *
                     stream.form.settings.hop_size);
      std::ranges::copy(stream.renderer->add(frames.values, ended), std::back_inserter(samples));
      if (!ended) return;
      sentence.result->mel = stream.renderer->mel();
      piece = piece_of(stream.form, std::move(sentence.text), std::move(*sentence.result));
      stream.pause_frames = piece->pause_frames;
      stream.renderer.reset();
    });
    stream.rendering = false;
    if (failure) return fail_stream(stream, failure);

    sentence.expected_frames -= count;
    stream.frames_rendered += count;
    if (piece) {
      stream.untaken.pieces.push_back(std::move(*piece));
      stream.sentences.pop_front();
    }
    if (samples.empty() && !ended) return;
    stream.runs_dry = std::max(stream.runs_dry, now_seconds()) +
                      static_cast<double>(samples.size()) / stream.form.settings.sample_rate;
    stream.untaken.samples.insert(stream.untaken.samples.end(), samples.begin(), samples.end());
    if (stream.wanted()) stream.on_ready();
  }

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::vector<std::shared_ptr<Listening>> streams_;
  Batches batches_;
  Counts counts_;
  std::vector<std::jthread> workers_;  // Last, so that they stop first.
};

Scheduler::Scheduler(int workers, const std::string& device)
    : queue_(std::make_unique<Queue>(workers, device)) {}

Scheduler::~Scheduler() = default;

Scheduler::Counts Scheduler::counts() const { return queue_->counts(); }

SpeechStream::SpeechStream(Scheduler& scheduler, const Synthesizer& synthesizer, const Vocoder& vocoder,
                           const SpeakOptions& options, std::function<void()> on_ready)
    : queue_(*scheduler.queue_),
      listening_(new Listening{*synthesizer.generator_, vocoder, options, synthesizer.begin(options),
                               std::move(on_ready)}) {
  queue_.update([&](auto& streams) { streams.push_back(listening_); });
}

SpeechStream::~SpeechStream() {
  queue_.update([&](auto& streams) {
    listening_->abandoned = true;
    std::erase(streams, listening_);
  });
}

void SpeechStream::say(text::Speech speech) {
  if (speech.pieces.empty()) return;
  const model::Voice& voice = listening_->generator.voice();
  std::vector<PendingSentence> more;
  for (text::SpeechPiece& piece : speech.pieces) {
    data::Example example = example_of(piece, listening_->options, voice);
    const double frames = voice.pace_of(example.speaker) * static_cast<double>(example.tokens.size());
    more.push_back({std::move(piece), std::move(example), frames});
  }
  queue_.update([&](auto&) {
    if (listening_->sentences.empty())
      listening_->runs_dry = std::max(listening_->runs_dry, now_seconds() + kFirstSoundSeconds);
    std::ranges::move(more, std::back_inserter(listening_->sentences));
  });
}

void SpeechStream::close() {
  queue_.update([&](auto&) {
    listening_->closed = true;
    if (listening_->has_ended()) listening_->on_ready();
  });
}

Portion SpeechStream::take() {
  return queue_.update([&](auto&) {
    if (listening_->failure) std::rethrow_exception(listening_->failure);
    listening_->untaken.ended = listening_->has_ended();
    return std::exchange(listening_->untaken, {});
  });
}

const Spoken& SpeechStream::form() const { return listening_->form; }

}  // namespace tacodca::synth
