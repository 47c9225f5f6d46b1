#pragma once

#include <filesystem>

#include "report/records.h"

namespace tacodca::report {

/// In a run that has ended: one line of JSON with its verdict, and the sounds that the report opens with.
inline constexpr const char* kOutcomeFile = "samples/outcome.json";

/// All that the page shows of a run:
///
///   name, last_step
///   curves     {name: [[first step, last step, mean, lowest, highest]]}
///   thresholds {name of a curve: the least that counts as aligned}
///   skipped    [[first step, last step, how many]]
///   stages     [{step, r, batch_size}]
///   rollbacks  [{step, to_step, reason}]
///   pictures   [{step, url, verdict}]
///   latest     an evaluation, or null; each of its samples has a `url`, empty if the file is unusable,
///              and each worst clip a `file_url` and a `recording_url` if the run names those files
///   best       the same without worst clips, for the best voice; it has no samples if it is also the latest
///
/// Throws io::InputError for a folder that is not a run.
Json read_run(const std::filesystem::path& folder);

}  // namespace tacodca::report
