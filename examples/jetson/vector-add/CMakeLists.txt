cmake_minimum_required(VERSION 3.18)
project(vector-add CUDA)

add_executable(vector-add vector-add.cu)
install(TARGETS vector-add DESTINATION bin)
