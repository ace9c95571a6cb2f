#include "api/audit_engine.h"

#include <memory>

#include "engine/engine.h"

namespace ketseal {

AuditEngine open_engine(const DeviceOptions& options) {
  const std::shared_ptr<Device> device = open_device(options, Oplog());
  // An audit counts memory for one state, so branches are replayed and not copied.
  const EngineOptions engine = {.threads = host_threads(options), .max_copies = 0};
  return {device->info().implementation, [device, engine](const Oplog& log, const Request& request) {
            validate(request, log);
            return simulate(*device, log, request, engine);
          }};
}

}  // namespace ketseal
