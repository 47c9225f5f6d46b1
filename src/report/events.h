#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace tacodca::report {

/// Writes one new TensorBoard event file. A failed write is a std::runtime_error that names the file.
class EventWriter {
 public:
  /// Tells TensorBoard to drop what the folder's earlier files hold from `first_step` on, so make a new
  /// writer on a resume and after a rollback. Flush or destroy the old one first: TensorBoard never goes
  /// back to a file once it has seen a newer one.
  EventWriter(const std::filesystem::path& folder, std::int64_t first_step);

  void scalars(std::int64_t step, std::span<const std::pair<std::string, double>> values);
  void image(std::int64_t step, std::string_view tag, std::string_view png);
  void audio(std::int64_t step, std::string_view tag, std::string_view wav, int sample_rate,
             std::int64_t samples);
  /// Hands what is buffered to the system. The destructor does too, but cannot report a failure.
  void flush();

 private:
  void write_event(std::int64_t step, int field, std::string_view content);

  std::filesystem::path path_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

}  // namespace tacodca::report
