#pragma once

#include "serve/acceptor.h"
#include "serve/service.h"

namespace tacodca::serve {

/// Text to speech in Wyoming, Home Assistant's protocol. `service` must outlive it.
Endpoint wyoming_endpoint(Port port, Service& service);

}  // namespace tacodca::serve
