#pragma once

#include "serve/acceptor.h"
#include "serve/service.h"

namespace tacodca::serve {

/// OpenAI's speech API, /health and the page. `service` must outlive it.
Endpoint http_endpoint(Port port, Service& service);

}  // namespace tacodca::serve
