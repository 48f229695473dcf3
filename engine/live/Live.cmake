# What the viewer shows, without a window.
trine_library(live
    live/clouds.cpp live/dependencies.cpp live/goals.cpp live/live_plasma.cpp live/live_robots.cpp live/live_tokamak.cpp
    live/plasma_plots.cpp live/player.cpp live/rate_fit.cpp live/robot_moment.cpp live/robot_plots.cpp
    live/robot_replay.cpp live/sampled_paths.cpp live/stages.cpp live/torus_cloud.cpp)
target_link_libraries(trine_live PUBLIC trine_engine Threads::Threads PRIVATE MuJoCo::headers)
