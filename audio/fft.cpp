#include "audio/fft.h"

#include <fftw3.h>

#include <map>
#include <mutex>
#include <new>
#include <stdexcept>
#include <string>

namespace tacodca::audio {
namespace {

struct Plans {
  fftwf_plan forward;
  fftwf_plan inverse;
};

/// Aligned for SIMD, so that one plan suits every buffer.
template <class Value>
Value* allocate(std::size_t count) {
  void* memory = fftwf_malloc(count * sizeof(Value));
  if (memory == nullptr) throw std::bad_alloc();
  return static_cast<Value*>(memory);
}

fftwf_complex* as_fftw(std::complex<float>* values) { return reinterpret_cast<fftwf_complex*>(values); }

/// FFTW's planner is not thread-safe, though its plans are. FFTW_ESTIMATE times nothing, so results repeat.
Plans plans_for(int size, float* signal, fftwf_complex* spectrum) {
  static std::mutex mutex;
  static auto& plans = *new std::map<int, Plans>();  // Never destroyed: threads may outlive main().
  const std::lock_guard lock(mutex);
  if (const auto found = plans.find(size); found != plans.end()) return found->second;
  const Plans made{fftwf_plan_dft_r2c_1d(size, signal, spectrum, FFTW_ESTIMATE),
                   fftwf_plan_dft_c2r_1d(size, spectrum, signal, FFTW_ESTIMATE)};
  if (made.forward == nullptr || made.inverse == nullptr) {
    throw std::invalid_argument("FFTW has no transform of size " + std::to_string(size));
  }
  return plans[size] = made;
}

}  // namespace

Fft::Fft(int size)
    : size_(size),
      signal_(allocate<float>(size_), fftwf_free),
      spectrum_(allocate<std::complex<float>>(size_ / 2 + 1), fftwf_free) {
  const Plans plans = plans_for(size, signal_.get(), as_fftw(spectrum_.get()));
  forward_plan_ = plans.forward;
  inverse_plan_ = plans.inverse;
}

void Fft::forward() { fftwf_execute_dft_r2c(forward_plan_, signal_.get(), as_fftw(spectrum_.get())); }

void Fft::inverse() { fftwf_execute_dft_c2r(inverse_plan_, as_fftw(spectrum_.get()), signal_.get()); }

}  // namespace tacodca::audio
