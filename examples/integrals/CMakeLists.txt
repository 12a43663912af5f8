add_executable(integrals_stepwise stepwise.c)
target_link_libraries(integrals_stepwise PRIVATE weft::weft m)
