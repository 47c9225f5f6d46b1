#pragma once

#include <functional>

#include "record/options.h"
#include "serve/port.h"

namespace tacodca::record {

/// Serves the recording page on loopback, and calls `on_ready` once the port is open. After `stopping` is
/// raised it returns as soon as any training has saved.
void run_studio(const Options& options, const serve::Flag& stopping,
                const std::function<void(const serve::Port&)>& on_ready);

}  // namespace tacodca::record
