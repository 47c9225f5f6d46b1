#include <sndfile.h>

#include <algorithm>
#include <mutex>

#include "audio/container.h"
#include "audio/decoder.h"

namespace tacodca::audio {
namespace {

class SndfileDecoder : public Decoder {
 public:
  explicit SndfileDecoder(std::string_view bytes) : cursor_{bytes}, unset_size_at_(unset_data_size(bytes)) {}

  bool open(std::string& reason) {
    static SF_VIRTUAL_IO callbacks{
        [](void* self) -> sf_count_t { return std::ssize(from(self).cursor_.bytes); },
        [](sf_count_t offset, int whence, void* self) { return from(self).cursor_.seek(offset, whence); },
        [](void* out, sf_count_t count, void* self) { return from(self).read_bytes(out, count); }, nullptr,
        [](void* self) { return from(self).cursor_.position; }};
    static std::mutex mutex;  // libsndfile keeps the reason for a failed open in a global.
    const std::lock_guard lock(mutex);
    sound_.reset(sf_open_virtual(&callbacks, SFM_READ, &info_, this));
    if (!sound_) {
      reason = sf_strerror(nullptr);
      if (reason.ends_with('.')) reason.pop_back();
      return false;
    }
    sample_rate = info_.samplerate;
    channels = info_.channels;
    if (info_.frames != SF_COUNT_MAX) stated_samples = info_.frames;
    // libsndfile stops where it expects an MP3 to end, even if that is only a guess from the first frame.
    if (!is_mpeg() || mp3_states_its_length(cursor_.bytes)) return true;
    reason = "an MP3 without a valid frame";
    return false;
  }

  void read(std::vector<float>& block) override {
    constexpr sf_count_t kMinBlockFrames = 8192;
    const sf_count_t wanted = std::min(std::max(info_.frames, kMinBlockFrames), kMaxBlockSamples / channels);
    block.resize(wanted * channels);
    const sf_count_t frames = std::max<sf_count_t>(sf_readf_float(sound_.get(), block.data(), wanted), 0);
    block.resize(frames * channels);
    has_failed_ |= !stated_samples && sf_error(sound_.get()) != SF_ERR_NO_ERROR;
    done_ += frames;
  }

  bool was_whole() const override {
    constexpr std::int64_t kMp3EncoderDelay = 2304;
    return !has_failed_ && stated_samples.value_or(0) - done_ <= (is_mpeg() ? kMp3EncoderDelay : 0);
  }

 private:
  static SndfileDecoder& from(void* pointer) { return *static_cast<SndfileDecoder*>(pointer); }

  bool is_mpeg() const {
    const int codec = info_.format & SF_FORMAT_SUBMASK;
    return codec >= SF_FORMAT_MPEG_LAYER_I && codec <= SF_FORMAT_MPEG_LAYER_III;
  }

  sf_count_t read_bytes(void* out, sf_count_t count) {
    const sf_count_t start = cursor_.position;
    count = cursor_.read(out, count);
    if (!unset_size_at_) return count;
    const auto size_at = static_cast<sf_count_t>(*unset_size_at_);
    for (sf_count_t at = std::max(size_at, start); at < std::min(size_at + 4, start + count); ++at)
      static_cast<char*>(out)[at - start] = '\xFF';
    return count;
  }

  ByteCursor cursor_;
  std::optional<std::size_t> unset_size_at_;  // These four bytes read as all ones, which means "to the end".
  SF_INFO info_{};
  std::unique_ptr<SNDFILE, int (*)(SNDFILE*)> sound_{nullptr, sf_close};
  sf_count_t done_ = 0;
  bool has_failed_ = false;
};

}  // namespace

std::unique_ptr<Decoder> open_with_sndfile(std::string_view bytes, std::string& reason) {
  auto decoder = std::make_unique<SndfileDecoder>(bytes);
  return decoder->open(reason) ? std::move(decoder) : nullptr;
}

}  // namespace tacodca::audio
