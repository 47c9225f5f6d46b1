#pragma once

#include <span>
#include <vector>

namespace tacodca::audio {

/// A silence in a recording. Its times are in seconds.
struct Pause {
  double start = 0;
  double end = 0;

  double seconds() const { return end - start; }
  /// Where the clips on either side are cut: far enough in to keep a faint sound, and never past the middle.
  double end_of_clip_before() const;
  double start_of_clip_after() const;
};

/// The pauses of a long recording, in order, judged against the noise and the speech near each.
/// The first starts at 0 and the last ends with the recording, even if they have no length.
///
/// levels_db: Levels::wide_db, a value each `frame_seconds`.
std::vector<Pause> find_pauses(std::span<const float> levels_db, double frame_seconds);

}  // namespace tacodca::audio
