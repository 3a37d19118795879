include(GoogleTest)

# Small programs for `embers profile` to run.
if(NOT APPLE)
  add_executable(profiled profiled/main.cpp profiled/manners.cpp profiled/mistakes.cpp profiled/replays.cpp)
  target_include_directories(profiled PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(profiled PRIVATE embers_opencl embers_warnings Threads::Threads)
  set_target_properties(profiled PROPERTIES UNITY_BUILD ${EMBERS_UNITY} RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()

if(MINGW)
  add_executable(clang_relay stand_in/clang_relay_windows.cpp)
  add_library(layered_loader MODULE stand_in/layered_loader_windows.cpp)
  target_include_directories(layered_loader PRIVATE ${PROJECT_SOURCE_DIR}/app
    $<TARGET_PROPERTY:OpenCL::OpenCL,INTERFACE_INCLUDE_DIRECTORIES>)
  target_compile_definitions(layered_loader PRIVATE CL_TARGET_OPENCL_VERSION=300)
  target_compile_options(layered_loader PRIVATE -Wno-deprecated-declarations)
endif()

# The other tests drive the program through a POSIX shell and preloaded libraries.
if(NOT CMAKE_SYSTEM_NAME STREQUAL Linux)
  add_executable(embers_tests demo/collide_test.cpp demo/flow_test.cpp demo/fluid_test.cpp demo/fountain_test.cpp demo/galaxy_test.cpp demo/tree_test.cpp
    demo/scene_clock_test.cpp demo/splat_test.cpp measure/sweep_test.cpp support/rig.cpp)
  target_include_directories(embers_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(embers_tests PRIVATE embers_app embers_warnings GTest::gtest_main)
  set_target_properties(embers_tests PROPERTIES UNITY_BUILD ${EMBERS_UNITY} UNITY_BUILD_BATCH_SIZE 0
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  gtest_discover_tests(embers_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 120)
  return()
endif()

# Libraries that the tests preload, to act out drivers and faults.
set(stand_ins sharing_driver external_driver bad_driver other_machines compiler_reports scripted_times failing_calls full_disk second_is_gpu)
foreach(name ${stand_ins})
  add_library(${name} MODULE stand_in/${name}.cpp)
  target_link_libraries(${name} PRIVATE embers_warnings ${CMAKE_DL_LIBS})
  target_compile_definitions(${name} PRIVATE CL_TARGET_OPENCL_VERSION=120)
  target_include_directories(${name} SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS}
    $<TARGET_PROPERTY:embers_glad,INTERFACE_INCLUDE_DIRECTORIES>)
  add_dependencies(${name} embers_glad)
  # They are preloaded into the linker that PoCL starts too, which has no sanitizer runtime.
  set(uninstrumented -fno-sanitize=all
    "$<$<CXX_COMPILER_ID:Clang>:-fno-profile-instr-generate;-fno-coverage-mapping>")
  target_compile_options(${name} PRIVATE ${uninstrumented})
  target_link_options(${name} PRIVATE ${uninstrumented})
endforeach()

add_executable(random_walk walk/random_walk.cpp)
target_include_directories(random_walk PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(random_walk PRIVATE embers_app embers_warnings)
# No window manager runs in the tests, so the walk itself reports a minimised window's size.
target_link_options(random_walk PRIVATE -Wl,--wrap=glfwGetFramebufferSize)

add_executable(own_loader stand_in/own_loader.cpp)
target_include_directories(own_loader PRIVATE ${PROJECT_SOURCE_DIR}/app)
target_include_directories(own_loader SYSTEM PRIVATE ${OpenCL_INCLUDE_DIR})
target_compile_definitions(own_loader PRIVATE CL_TARGET_OPENCL_VERSION=300)
target_link_libraries(own_loader PRIVATE embers_warnings ${CMAKE_DL_LIBS})

# The first with the libraries of the command in its first line, and nothing of Embers.
find_package(OpenGL REQUIRED COMPONENTS OpenGL GLX EGL)
add_executable(minimal_interop ../examples/minimal_interop.cpp)
target_link_libraries(minimal_interop PRIVATE embers_warnings glfw OpenGL::GL OpenGL::EGL OpenCL::OpenCL)
add_executable(interop_library ../examples/interop_library.cpp)
add_executable(library_user interop/outside/library_user.cpp)
foreach(name interop_library library_user)
  target_link_libraries(${name} PRIVATE embers_warnings glfw OpenGL::GL embers::interop)
endforeach()

add_executable(misuse stand_in/misuse.cpp)
target_link_libraries(misuse PRIVATE embers_app embers_warnings)

# OpenCV's FAST, to check the corners lab against. Its library alone is enough.
find_path(OPENCV_FOLDER opencv2/core.hpp PATH_SUFFIXES opencv4)
find_library(OPENCV_CORE opencv_core)
find_library(OPENCV_FEATURES NAMES opencv_features2d libopencv_features2d.so.406)
if(OPENCV_FOLDER AND OPENCV_CORE AND OPENCV_FEATURES)
  add_executable(opencv_fast peers/opencv_fast.cpp)
  target_include_directories(opencv_fast SYSTEM PRIVATE ${OPENCV_FOLDER})
  target_link_libraries(opencv_fast PRIVATE embers_app embers_warnings ${OPENCV_FEATURES} ${OPENCV_CORE})
  set_target_properties(opencv_fast PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *_test.cpp support/*.cpp)
add_executable(embers_tests ${test_sources})
target_include_directories(embers_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(embers_tests PRIVATE embers_app embers_warnings GTest::gtest)
target_compile_definitions(embers_tests PRIVATE FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures"
  EXAMPLES="${PROJECT_SOURCE_DIR}/examples" DOCS="${PROJECT_SOURCE_DIR}/docs")
# Optimising the tests' own code would double the time of a build.
target_compile_options(embers_tests PRIVATE $<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-O0>)
set_target_properties(embers_tests PROPERTIES UNITY_BUILD ${EMBERS_UNITY} UNITY_BUILD_BATCH_SIZE 6)
if(EMBERS_LARGE_UNITS)
  set_target_properties(embers_tests PROPERTIES UNITY_BUILD_BATCH_SIZE 32)
endif()
if(EMBERS_UNITY)
  target_precompile_headers(embers_tests PRIVATE ${library_headers} <gtest/gtest.h>)
endif()
set(helpers misuse own_loader random_walk minimal_interop interop_library library_user ${stand_ins})
add_dependencies(embers_tests embers profiled ${helpers})
# The tests find the programs that they run beside themselves.
set_target_properties(embers_tests ${helpers} PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# .ci/run leaves these to .ci/full, to stay within its time.
set(slow_windows Walk.* Window.ASweepRunsBeside* Window.TheVerdictComesWhenAsked* Window.ALabCanBeCancelled* Window.TheSlowLines*
  Window.AKernelHasOneVerdict* Window.AnswersWhile* Window.StartsWhatever* Window.ASavedKernelThatHangs* OtherMachine.AMac*
  Sharing.AutoSurvivesADriverThatHangs Window.TheParticlesMove* Window.SharingKeeps* OtherMachine.ALaptop*
  Window.ARefusedChange* Window.RemembersIts* Window.TheSceneFollowsTheClock* Window.AnAllocationThat* Window.FollowsTheMonitors*
  Window.TheSearchSettles* Window.ResultsAreCopied* OtherMachine.AnIntegrated* Window.ScenesSwitch* OtherMachine.AmdsOwn*
  Window.AJobIs* Window.ThePointerMoves* OtherMachine.IntelsFused* Window.AScreenshotsKernel*)
set(slow_others *SmallRun.EveryKernelOfEveryStage* *SmallRun.Galaxy* *SmallRun.Fluid* Oclgrind.FindsNothingInFluid* *EachScene.HasASweepAndAVerdict*
  *FailingCallsIn.* FailingCalls.* Diagnosis.BlamesALongLoop* BadDriver.AGpuGets* BadDriver.AGpusFirstPieces*
  BadDriver.EverySceneRunsAt* Abuse.ACorruptCache* Oclgrind.FindsNothingInGalaxy* Others/RealKernels.* Recordings.*
  Others/PlantedCauses.* Diagnosis.TheSweepFindsAPlanted* RunFigures.APipedSweep* EachScene.RunsItsPrintedKernel* EachScene.ExplainsThe* EachScene.SweepsEvery*
  BadDriver.LabsAdapt* BadDriver.AWrongClock* OwnScene.TheExamples* HostMistakes.* Profiling.SaysWhy*
  Subtle/Twin.* Each/RealStyle.* Profiling.ReplaysHeaders* Sameness.Padding* Explain.AnInterrupt* Killed.*
  *PlantedCauses.*/k02 *PlantedCauses.*/k03 *PlantedCauses.*/k08 *PlantedCauses.*/k11 *PlantedCauses.*/k13
  *PlantedCauses.*/k14 *PlantedCauses.*/k16 Explain.ADebugBuild* Diagnosis.BlamesPoints* Diagnosis.TimesAnother*
  *Layout.*/fluid Versions.CompareWarns* Versions.RangesMay* Commands.BenchGives* BadDriver.APlatformThatCrashes*
  BadDriver.TheCheckPasses* CompactState.StaysWithin* Labs.LaunchEnds* Profiling.DoesNotAdvise* Jobs.FillsAre*
  *Harm.*/Intel *Harm.Halves* *Harm.Types* *PlantedCauses.*/k01 *PlantedCauses.*/k06 *PlantedCauses.*/k07 *PlantedCauses.*/k10
  *PlantedCauses.*/k12 *PlantedCauses.*/k15 Explain.ACauseIsTimed* Explain.ASafeRemedy* Explain.CountsBytes* Registers.ComeFromTheNote*
  AnyKernel.TakesLocal* AnyKernel.SweepsImages* AnyKernel.AKernelWritten* AnyKernel.Restores* AnyKernel.ACrash* Versions.ARenamed*
  Sameness.Scratch* Sameness.TheOld* Jobs.ASavedJob* ScriptedRace.ASwap* ScriptedRace.AKernelWhose* ScriptedRace.AFunctionIsNot*
  FrontEnd.ReadsWhatOnly* Fluid.KeepsItsVolume* Fluid.NoUseOf* LabsOnIntel.TheOthers* *RealKernels.*/complex_scale Tooltips.*
  Launch/AnyLayout.StateIsTheSame*/compact Diagnosis.CorrectsAClock* Abuse.TwoInstances* RunFigures.AWinnerUnder*
  Registers.ComeFromNvidias* Explain.NamesTheLineOfAScenes* *PlantedCauses.*/k09 Flow.WellsAnd* Flow.ACpuBuilds* CountedStep.Flow
  Diagnosis.TheSweepRefuses* Diagnosis.BlamesTooFew* BadDriver.AutoPassesOver* Sameness.AMacroThat* *Harm.ReadsAnd*
  Profiling.NamesTheSlowLine* *Twin.*/step_backwards *Twin.*/only_for_positives *Twin.*/leans_on_zeros *Twin.*/cube
  *Twin.*/doubles *Twin.*/all_nan *Twin.*/long_struct SmallRun.Collide SmallRun.Flow NewScene.GetsAVerdict* Anywhere.Spaces*
  RunFigures.ATerminal* Commands.WarnOfDebug* Labs.ImageReadTakes* ScriptedRace.ALaunchThatChanges* ScriptedRace.ASmallWhole*
  LiveFindings.OfAPaused* Sameness.ASizeThatSkips*
  Fixable.* Trap.* ManyRandomNests.* Fixing.SharesALoop* Fixing.ExactLeaves* Fixing.AnInterrupt* Fixing.TurnsDown*
  Profiling.FixesACostly* JobScenes.EachPath* JobScenes.OneStep* JobScenes.AHang* JobScenes.TheExamples*
  JobScenes.ATrail* JobScenes.AGpusKernels* Registers.ThatSpill* Profiling.ReplaysALaunchWhose*
  JobScenes.ASavedJob* EachScene.BothRenderers* Versions.AFasterTwin* ScriptedRace.AGpuGetsMore* ScriptedRace.AKernelThat*
  ScriptedRace.APrimeRange* ScriptedRace.OnlyTheBusy* ScriptedRace.ALongKernel* *Harm.Printf* *Harm.LocalMemoryThat*
  *Harm.AKernelThatDoes* AnyKernel.TakesAStruct* Sameness.ALostBarrier* Explain.ThePageIs*
  *Optics.*/atomics Pictures.TheSunLights* Oclgrind.FindsNothingInShadows SmallRun.Shadows)
set(windows OtherMachine.* Window.* Sharing.* Library.ItsExample* Walk.*)
foreach(patterns slow_windows slow_others windows)
  list(JOIN ${patterns} ":" ${patterns})
endforeach()

function(add_tests filter)
  gtest_discover_tests(embers_tests TEST_FILTER ${filter} NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST
    PROPERTIES ${ARGN})
endfunction()
add_tests(-${windows}:${slow_others} TIMEOUT 1200)
add_tests(${slow_others} TIMEOUT 1200 LABELS slow)
# One display has one keyboard and one pointer. These start first, or they would end the run alone.
set(on_the_display TIMEOUT 600 COST 1000 RESOURCE_LOCK display)
add_tests(${windows}-${slow_windows} ${on_the_display})
add_tests(${slow_windows} ${on_the_display} LABELS slow)
