#pragma once

#include "tacodca/audio.h"
