# Writes OUTPUT, the source file that defines what spirv.h declares, from the modules in SPIRV.

set(source "#include \"kernels/vulkan/spirv.h\"\n\nnamespace ketseal::vulkan {\n")
foreach(module IN LISTS SPIRV)
  get_filename_component(name "${module}" NAME_WE)
  file(READ "${module}" bytes HEX)
  string(REGEX REPLACE "(..)(..)(..)(..)" "0x\\4\\3\\2\\1,\n" words "${bytes}")
  string(APPEND source "constexpr uint32_t k${name}Words[] = {\n${words}};\nextern const Spirv k${name} = k${name}Words;\n")
endforeach()
file(WRITE "${OUTPUT}" "${source}}\n")
