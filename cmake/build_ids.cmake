# Writes OUTPUT, the source file that embeds the ids of specs/implementation-id.md.
# Takes ROOT (the checkout), SPIRV (the compiled shaders' files) and TOOLCHAIN (the compiler and its flags).

function(append_record variable name content)
  string(LENGTH "${name}" name_length)
  string(LENGTH "${content}" content_length)
  set(${variable} "${${variable}}${name_length}:${name}${content_length}:${content}" PARENT_SCOPE)
endfunction()

function(append_folder variable folder)
  file(GLOB_RECURSE names RELATIVE "${ROOT}" "${ROOT}/${folder}/*")
  list(FILTER names INCLUDE REGEX "/[^./][^/]*\\.(h|cpp|glsl|comp|cmake|txt)$")
  list(SORT names)
  foreach(name IN LISTS names)
    file(READ "${ROOT}/${name}" content)
    string(REPLACE "\r\n" "\n" content "${content}")
    append_record(${variable} "${name}" "${content}")
  endforeach()
  set(${variable} "${${variable}}" PARENT_SCOPE)
endfunction()

append_folder(cpu kernels/cpu)
append_folder(vulkan kernels/vulkan)
set(build "${cpu}${vulkan}")
append_folder(build engine)
list(SORT SPIRV)
foreach(module IN LISTS SPIRV)
  get_filename_component(name "${module}" NAME)
  file(SHA256 "${module}" digest)
  append_record(build "${name}" "${digest}")
endforeach()
append_record(build toolchain "${TOOLCHAIN}")

foreach(id cpu vulkan build)
  string(SHA256 ${id} "${${id}}")
endforeach()
file(WRITE "${OUTPUT}" "#include \"engine/build_ids.h\"

const std::string_view ketseal::kCpuImplementationId = \"${cpu}\";
const std::string_view ketseal::kVulkanImplementationId = \"${vulkan}\";
const std::string_view ketseal::kBuildId = \"${build}\";
")
