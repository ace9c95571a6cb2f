#include "engine/vulkan/driver.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <optional>

#include "support/bits.h"
#include "support/error.h"

namespace ketseal::vulkan {
namespace {

// It lasts as long as the process: volk's function pointers are global, and drivers do not unload cleanly.
VkInstance create_instance() {
  if (volkInitialize() != VK_SUCCESS || volkGetInstanceVersion() < VK_API_VERSION_1_1) return VK_NULL_HANDLE;
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .pApplicationName = "ketseal",
                                      .apiVersion = VK_API_VERSION_1_2};
  const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                  .pApplicationInfo = &application};
  VkInstance instance = VK_NULL_HANDLE;
  if (vkCreateInstance(&info, nullptr, &instance) != VK_SUCCESS) return VK_NULL_HANDLE;
  volkLoadInstance(instance);
  return instance;
}

std::optional<uint32_t> compute_family(VkPhysicalDevice handle) {
  uint32_t count = 0;
  vkGetPhysicalDeviceQueueFamilyProperties(handle, &count, nullptr);
  std::vector<VkQueueFamilyProperties> families(count);
  vkGetPhysicalDeviceQueueFamilyProperties(handle, &count, families.data());
  for (uint32_t family = 0; family < count; ++family) {
    if ((families[family].queueFlags & VK_QUEUE_COMPUTE_BIT) != 0) return family;
  }
  return {};
}

std::optional<Adapter> describe(VkPhysicalDevice handle, unsigned number) {
  Adapter adapter{.number = number, .handle = handle};
  vkGetPhysicalDeviceProperties(handle, &adapter.properties);
  const std::optional<uint32_t> family = compute_family(handle);
  if (adapter.properties.apiVersion < VK_API_VERSION_1_1 || !family) return {};
  adapter.queue_family = *family;
  vkGetPhysicalDeviceMemoryProperties(handle, &adapter.memory);

  const bool names_driver = adapter.properties.apiVersion >= VK_API_VERSION_1_2;
  VkPhysicalDeviceDriverProperties driver{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
  VkPhysicalDeviceMaintenance3Properties sizes{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_3_PROPERTIES,
      .pNext = names_driver ? &driver : nullptr};
  VkPhysicalDeviceProperties2 all{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &sizes};
  vkGetPhysicalDeviceProperties2(handle, &all);
  adapter.buffer_bytes =
      std::min<uint64_t>(sizes.maxMemoryAllocationSize, adapter.properties.limits.maxStorageBufferRange);
  for (const std::string_view part : {driver.driverName, driver.driverInfo}) {
    if (!part.empty()) adapter.driver += fmt::format("{}, ", part);
  }
  adapter.driver += fmt::format("version {:#x}", adapter.properties.driverVersion);
  return adapter;
}

std::vector<Adapter> list_adapters() {
  VkInstance instance = create_instance();
  uint32_t count = 0;
  if (instance == VK_NULL_HANDLE || vkEnumeratePhysicalDevices(instance, &count, nullptr) != VK_SUCCESS)
    return {};
  std::vector<VkPhysicalDevice> handles(count);
  check(vkEnumeratePhysicalDevices(instance, &count, handles.data()), "list its devices");
  handles.resize(count);
  std::vector<Adapter> found;
  for (VkPhysicalDevice handle : handles) {
    if (auto adapter = describe(handle, static_cast<unsigned>(found.size())))
      found.push_back(std::move(*adapter));
  }
  return found;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return lower;
}

bool is_named(const Adapter& adapter, std::string_view name) {
  if (name.find_first_not_of("0123456789") == std::string_view::npos)
    return name == std::to_string(adapter.number);
  return lower_case(adapter.properties.deviceName).find(lower_case(name)) != std::string::npos;
}

}  // namespace

void check(VkResult result, std::string_view action) {
  if (result == VK_SUCCESS) return;
  if (result == VK_ERROR_OUT_OF_HOST_MEMORY || result == VK_ERROR_OUT_OF_DEVICE_MEMORY) {
    throw Error(ErrorKind::memory, fmt::format("Vulkan could not {}: out of memory", action));
  }
  const std::string reason = result == VK_ERROR_DEVICE_LOST
                                 ? "the device was lost"
                                 : fmt::format("VkResult {}", static_cast<int>(result));
  throw Error(ErrorKind::device, fmt::format("Vulkan could not {}: {}", action, reason));
}

std::string_view Adapter::type_name() const {
  switch (properties.deviceType) {
    case VK_PHYSICAL_DEVICE_TYPE_CPU: return "cpu";
    case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU: return "discrete_gpu";
    case VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU: return "integrated_gpu";
    case VK_PHYSICAL_DEVICE_TYPE_VIRTUAL_GPU: return "virtual_gpu";
    default: return "other";
  }
}

uint64_t Adapter::heap_bytes() const {
  const uint32_t type = memory_type(~0U, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
  return memory.memoryHeaps[memory.memoryTypes[type].heapIndex].size;
}

uint32_t Adapter::memory_type(uint32_t allowed, VkMemoryPropertyFlags needed,
                              VkMemoryPropertyFlags wished) const {
  for (const VkMemoryPropertyFlags flags : {needed | wished, needed}) {
    for (uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
      if ((allowed & bit(type)) != 0 && (memory.memoryTypes[type].propertyFlags & flags) == flags)
        return type;
    }
  }
  throw Error(ErrorKind::device, fmt::format("{} has no suitable type of memory", properties.deviceName));
}

const std::vector<Adapter>& adapters() {
  static const std::vector<Adapter> found = list_adapters();
  return found;
}

const Adapter& find_adapter(const std::string& name) {
  if (adapters().empty()) {
    throw Error(ErrorKind::device,
                "found no Vulkan 1.1 device; install a driver, such as mesa-vulkan-drivers");
  }
  if (name.empty()) {
    return *std::ranges::max_element(adapters(), {}, [](const Adapter& adapter) {
      return std::pair(adapter.is_discrete(), !adapter.is_software());
    });
  }
  std::string known;
  for (const Adapter& adapter : adapters()) {
    if (is_named(adapter, name)) return adapter;
    known += fmt::format("; vulkan:{} is {}", adapter.number, adapter.properties.deviceName);
  }
  throw Error(ErrorKind::device, fmt::format("found no Vulkan device '{}'{}", name, known));
}

}  // namespace ketseal::vulkan
