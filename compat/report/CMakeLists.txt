add_library(brimstone_report STATIC report.c)
target_include_directories(brimstone_report PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(brimstone_report PRIVATE Threads::Threads)
