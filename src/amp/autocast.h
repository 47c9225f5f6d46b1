#pragma once

#include "tacodca/amp.h"
