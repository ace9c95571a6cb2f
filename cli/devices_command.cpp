#include <fmt/core.h>

#include <bit>

#include "api/devices.h"
#include "cli/commands.h"
#include "cli/reports.h"
#include "support/memory.h"

namespace ketseal::cli {
namespace {

bool is_cpu(const DeviceInfo& device) {
  return device.implementation.backend == "cpu";
}

// At width 32; width 64 takes one qubit less.
uint64_t most_qubits(const DeviceInfo& device) {
  return std::bit_width(device.memory_bytes / Header().amplitude_bytes() / 2);
}

std::string size_of(uint64_t bytes) {
  return format_bytes(static_cast<double>(bytes));
}

void print(Output& output, const DeviceInfo& device) {
  output.field(device.id, describe(device.implementation));
  output.field("  type", device.implementation.device_type);
  if (is_cpu(device)) {
    std::string names;
    for (const std::string& name : instruction_sets()) names += (names.empty() ? "" : ", ") + name;
    output.field("  instruction sets", names);
  }
  output.field("  memory", fmt::format("{}, for {} qubits at width 32", size_of(device.memory_bytes),
                                       most_qubits(device)));
  if (device.shard_bytes != 0) output.field("  shard", size_of(device.shard_bytes));
  output.field("  tile", size_of(device.tile_bytes));
  output.field("  implementation", device.implementation.implementation_id);
}

void write(Json& json, const DeviceInfo& device) {
  json.object().key("device").string(device.id);
  write_members(json, device.implementation);
  if (is_cpu(device)) {
    json.key("instruction_sets").array();
    for (const std::string& name : instruction_sets()) json.string(name);
    json.end();
  }
  json.key("memory_bytes").integer(device.memory_bytes).key("max_qubits").integer(most_qubits(device));
  json.key("shard_bytes").integer(device.shard_bytes).key("tile_bytes").integer(device.tile_bytes).end();
}

class DevicesCommand : public Command {
 public:
  Usage usage() override {
    return {"devices", "List the devices, with their ids and limits", {}, {"devices", "devices --json"}};
  }

  void run(Output& output) override {
    const std::vector<DeviceInfo> devices = list_devices();
    if (output.json) {
      Json json(output);
      json.object().key("devices").array();
      for (const DeviceInfo& device : devices) write(json, device);
      json.end().end();
      return;
    }
    for (const DeviceInfo& device : devices) {
      print(output, device);
      output.line();
    }
    output.field("build id", devices.front().implementation.build_id);
    if (devices.size() == 1) tell("note", "no Vulkan loader or driver was found");
  }
};

}  // namespace

std::unique_ptr<Command> devices_command() {
  return std::make_unique<DevicesCommand>();
}

}  // namespace ketseal::cli
