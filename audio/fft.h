#pragma once

#include <complex>
#include <memory>
#include <span>

struct fftwf_plan_s;

namespace tacodca::audio {

/// A real FFT of one size with its own buffers: one per thread. Plans are shared, so making one is cheap.
class Fft {
 public:
  explicit Fft(int size);

  std::span<float> signal() { return {signal_.get(), size_}; }
  std::span<std::complex<float>> spectrum() { return {spectrum_.get(), size_ / 2 + 1}; }

  /// signal() to spectrum().
  void forward();
  /// spectrum() to `size` times the signal(). Overwrites spectrum().
  void inverse();

 private:
  std::size_t size_;
  std::unique_ptr<float, void (*)(void*)> signal_;
  std::unique_ptr<std::complex<float>, void (*)(void*)> spectrum_;
  fftwf_plan_s* forward_plan_;
  fftwf_plan_s* inverse_plan_;
};

}  // namespace tacodca::audio
