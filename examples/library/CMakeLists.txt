cmake_minimum_required(VERSION 3.22)
project(bell LANGUAGES CXX)

find_package(ketseal REQUIRED)
add_executable(bell bell.cpp)
target_link_libraries(bell PRIVATE ketseal::ketseal)
