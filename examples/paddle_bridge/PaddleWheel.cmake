# Defines the target paddle_wheel, from the paddlepaddle package of Python_EXECUTABLE.
#
# The wheel's library is a Python module, so it needs libpython. Its headers include those of glog,
# which it does not ship.
include_guard()
find_package(Python REQUIRED COMPONENTS Interpreter Development.Embed)
find_path(GLOG_INCLUDE_DIR glog/logging.h REQUIRED)
execute_process(
  COMMAND ${Python_EXECUTABLE} -c
    "import importlib.metadata as m; print(m.distribution('paddlepaddle').locate_file('paddle'))"
  OUTPUT_VARIABLE paddle_folder OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)

add_library(paddle_wheel INTERFACE IMPORTED)
target_include_directories(paddle_wheel INTERFACE ${paddle_folder}/include ${GLOG_INCLUDE_DIR})
target_link_libraries(paddle_wheel INTERFACE
  ${paddle_folder}/base/libpaddle.so ${paddle_folder}/libs/libcommon.so -Wl,--no-as-needed Python::Python)
