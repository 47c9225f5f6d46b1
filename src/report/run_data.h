#pragma once

#include <filesystem>

#include "report/records.h"

namespace tacodca::report {

/// All that the page shows of a run:
///
///   name, last_step
///   curves     {name: [[first step, last step, mean, lowest, highest]]}
///   skipped    [[first step, last step, how many]]
///   stages     [{step, r, batch_size}]
///   rollbacks  [{step, to_step, reason}]
///   pictures   [{step, url, verdict}]
///   latest     an evaluation, or null; each of its samples has a `url`, empty if the file is unusable
///   best       the same, for the best voice; it has no samples if it is also the latest
///
/// Throws io::InputError for a folder that is not a run.
Json read_run(const std::filesystem::path& folder);

}  // namespace tacodca::report
