cmake_minimum_required(VERSION 3.10)
project(fpga-watch C)

add_executable(fpga-watch fpga-watch.c)
install(TARGETS fpga-watch DESTINATION bin)
