#include "synth/scheduler.h"

#include <chrono>
#include <condition_variable>
#include <limits>
#include <list>
#include <mutex>
#include <thread>

#include "synth/listener.h"

namespace tacodca::synth {
namespace {

/// A listener with no sound yet gives way only to those who would run out sooner than this.
constexpr double kFirstSoundSeconds = 0.1;
/// A stream with less speech in hand starts a batch. The batch then takes sentences from much further on, of
/// every stream, so that they are not decoded one by one as each falls due.
constexpr double kStartUnderSeconds = 6;
constexpr double kJoinUnderSeconds = 30;
constexpr std::size_t kMaxBatchRows = 16;
constexpr double kMaxUntakenSeconds = 6;

double now_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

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

void fail_stream(Listener& listener, const std::exception_ptr& failure) {
  listener.stream.clear();
  listener.failure = failure;
  if (listener.on_ready) listener.on_ready();
}

}  // namespace

struct BatchRow {
  std::shared_ptr<Listener> listener;
  std::weak_ptr<Utterance> utterance;

  double due() const { return listener->due(utterance.lock().get()); }
};

struct SharedBatch {
  std::vector<BatchRow> rows;
  BatchDecoder decoder;
  bool busy = false;  // A worker has the decoder to itself.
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
    return change(listeners_);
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
    for (const std::shared_ptr<Listener>& listener : listeners_) {
      if (listener->untaken_seconds > kMaxUntakenSeconds) continue;
      if (!listener->rendering && listener->stream.can_take())
        offer(listener->underrun, [listener](Lock& lock) { render(*listener, lock); });
      if (const Stream::Utterances coming = listener->coming(kStartUnderSeconds); !coming.empty()) {
        const BatchRow first{listener, coming.front()};
        // A hair later, so that a tie goes to work that has begun.
        offer(first.due() + 1e-3, [this, first](Lock& lock) { decode(begin_batch(first), lock); });
      }
    }
    for (auto batch = batches_.begin(); batch != batches_.end(); ++batch) {
      if (batch->busy) continue;
      for (const std::int64_t row : batch->decoder.running())
        offer(batch->rows[row].due(), [this, batch](Lock& lock) { decode(batch, lock); });
    }
    return best;
  }

  /// Opening sentences share a batch only with each other, as every further row delays their first sound.
  Batches::iterator begin_batch(const BatchRow& first) {
    const Generator& generator = first.listener->stream.synthesizer().generator();
    const std::shared_ptr<Utterance> leader = first.utterance.lock();
    const bool opening = first.listener->opens_with(*leader);
    std::vector<BatchRow> rows{first};
    for (const std::shared_ptr<Listener>& listener : listeners_) {
      if (&listener->stream.synthesizer().generator() != &generator) continue;
      for (const std::shared_ptr<Utterance>& utterance : listener->coming(kJoinUnderSeconds)) {
        if (listener->opens_with(*utterance) != opening) break;
        if (utterance != leader) rows.push_back({listener, utterance});
      }
    }
    std::ranges::stable_sort(std::span(rows).subspan(1), {}, &BatchRow::due);
    rows.resize(std::min(rows.size(), kMaxBatchRows));

    std::vector<std::shared_ptr<Utterance>> utterances;
    utterances.reserve(rows.size());
    for (const BatchRow& row : rows) utterances.push_back(row.utterance.lock());
    ++counts_.batches;
    counts_.sentences += std::ssize(rows);
    counts_.decoding += std::ssize(rows);
    return batches_.insert(batches_.end(), {std::move(rows), BatchDecoder(generator, utterances)});
  }

  void decode(Batches::iterator batch, Lock& lock) {
    batch->busy = true;
    const std::exception_ptr failure = unlocked(lock, [&] { batch->decoder.decode(kFirstChunkFrames); });
    batch->busy = false;
    counts_.decoding -= std::ssize(batch->decoder.running());
    if (failure) {
      for (const BatchRow& row : batch->rows) fail_stream(*row.listener, failure);
    } else {
      counts_.cut_off += batch->decoder.deliver();
      counts_.decoding += std::ssize(batch->decoder.running());
    }
    if (failure || batch->decoder.running().empty()) batches_.erase(batch);
  }

  static void render(Listener& listener, Lock& lock) {
    Stream::Part part = listener.stream.take();
    listener.rendering = true;
    const std::exception_ptr failure = unlocked(lock, [&] { listener.stream.render(part); });
    listener.rendering = false;
    if (failure) return fail_stream(listener, failure);

    const Chunk& chunk = listener.untaken.emplace_back(listener.stream.place(std::move(part)));
    const double seconds =
        static_cast<double>(chunk.samples.size()) / listener.stream.synthesizer().settings().sample_rate;
    listener.untaken_seconds += seconds;
    listener.underrun = std::max(listener.underrun, now_seconds()) + seconds;
    if (listener.on_ready) listener.on_ready();
  }

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::vector<std::shared_ptr<Listener>> listeners_;
  Batches batches_;
  Counts counts_;
  std::vector<std::jthread> workers_;  // Last, so that they stop first.
};

Scheduler::Scheduler(int workers, const std::string& device)
    : queue_(std::make_unique<Queue>(workers, device)) {}

Scheduler::~Scheduler() = default;

Scheduler::Counts Scheduler::counts() const { return queue_->counts(); }

ScheduledStream::ScheduledStream(Scheduler& scheduler, const Synthesizer& synthesizer,
                                 const SpeakOptions& options, std::function<void()> on_ready, bool eager)
    : queue_(*scheduler.queue_),
      listener_(std::make_shared<Listener>(synthesizer, options, std::move(on_ready),
                                           eager ? Pace::kEager : Pace::kSteady)) {
  queue_.update([&](auto& listeners) { listeners.push_back(listener_); });
}

ScheduledStream::~ScheduledStream() {
  queue_.update([&](auto& listeners) {
    listener_->on_ready = nullptr;
    listener_->stream.clear();
    std::erase(listeners, listener_);
  });
}

void ScheduledStream::say(std::vector<text::Sentence> sentences) {
  if (sentences.empty()) return;
  Stream::Utterances utterances = listener_->stream.prepare(std::move(sentences), /*whole=*/false);
  queue_.update([&](auto&) {
    if (listener_->stream.pending().empty())
      listener_->underrun = std::max(listener_->underrun, now_seconds() + kFirstSoundSeconds);
    if (!listener_->failure) listener_->stream.say(std::move(utterances));
  });
}

void ScheduledStream::close() {
  queue_.update([&](auto&) {
    listener_->closed = true;
    if (listener_->has_ended()) listener_->on_ready();
  });
}

ScheduledStream::Taken ScheduledStream::take() {
  return queue_.update([&](auto&) {
    if (listener_->failure) std::rethrow_exception(listener_->failure);
    listener_->untaken_seconds = 0;
    return Taken{std::exchange(listener_->untaken, {}), listener_->has_ended()};
  });
}

}  // namespace tacodca::synth
