# Add to .gitlab-ci.yml, and set the CI/CD variable GPUFAULT_GIT_URL. It sweeps a CMake project's
# tests with no GPU, shows each trial in the merge request's test report, and runs chaos on a
# schedule.
.gpufault:
  image: nvidia/cuda:13.0.0-devel-ubuntu24.04
  variables:
    DEBIAN_FRONTEND: noninteractive
    PIPX_BIN_DIR: /usr/local/bin
  before_script:
    - apt-get update
    - apt-get install -y ca-certificates git g++ pkg-config pipx
      libglib2.0-dev libjansson-dev libdw-dev libzydis-dev libzstd-dev liblz4-dev libblis-serial-dev
    # Ubuntu 24.04's GCC 13 can build gpufault, but its CMake is too old.
    - pipx install cmake
    - git clone --depth 1 "$GPUFAULT_GIT_URL" /tmp/gpufault
    - cmake -S /tmp/gpufault -B /tmp/gpufault/build -DGPUFAULT_BUILD_TESTS=OFF
    - cmake --build /tmp/gpufault/build --parallel 4
    - cmake --install /tmp/gpufault/build
    - cmake -B build -DCMAKE_BUILD_TYPE=RelWithDebInfo
    - cmake --build build --parallel 4
  artifacts:
    when: always
    paths: [gpufault.html]
    reports:
      junit: gpufault.xml

gpufault-sweep:
  extends: .gpufault
  variables:
    GIT_DEPTH: 0 # --changed-since needs the history
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event" || $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    # To fail on new findings only, add: --accepted gpufault-accepted.json
    - gpufault sweep --ctest build --junit gpufault.xml --html gpufault.html
      ${CI_MERGE_REQUEST_DIFF_BASE_SHA:+--changed-since "$CI_MERGE_REQUEST_DIFF_BASE_SHA"}

gpufault-chaos:
  extends: .gpufault
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  script:
    - gpufault chaos --ctest build --budget "${CHAOS_BUDGET:-20m}" --junit gpufault.xml
      --html gpufault.html
