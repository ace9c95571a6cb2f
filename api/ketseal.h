#pragma once

// The whole public library; docs/library.md is its manual. Every function throws ketseal::Error.
#include "api/audit.h"
#include "api/audit_engine.h"
#include "api/bounds.h"
#include "api/certify.h"
#include "api/conform.h"
#include "api/devices.h"
#include "api/diff.h"
#include "api/inspect.h"
#include "api/keygen.h"
#include "api/monitor.h"
#include "api/program.h"
#include "api/run.h"
#include "api/source_check.h"
#include "api/verify.h"
#include "api/version.h"
#include "support/error.h"
