# shellcheck shell=bash
# Tests, linters and formatters.

crates=(Cargo.toml gradle/header-check/Cargo.toml)

# Drivers that take SPIR-V are tested on input from this assembler.
find_spirv_assembler() {
    if [[ -x $tools/pocl7/bin/spirv-as ]]; then PATH=$PATH:$tools/pocl7/bin; fi
}

need_spirv_assembler() {
    find_spirv_assembler
    need_program spirv-as spirv-tools
}

# need_test_driver NAME: an empty name stands for the default device.
need_test_driver() {
    if [[ -n $1 ]]; then use_driver "$1"; else need_device; fi
    if [[ $1 == intel ]]; then need_spirv_assembler; else find_spirv_assembler; fi
}

# run_rust_tests LOG LONG
run_rust_tests() {
    local options=(--no-fail-fast)
    # These two loom cases have three threads, and take most of the time.
    $2 || options+=(-- --skip release_racing_two_)
    cargo test "${options[@]}" 2>&1 | tee "$1"
}

run_tests() {
    local driver='' run=default rust=true long=false test_java=$java home options=()
    while (($#)); do
        case $1 in
            --driver | --jdk | --tags | --without | --tests | --jobs | --limit)
                (($# >= 2)) || usage_error "test: $1 needs a value"
                ;;
        esac
        case $1 in
            --driver) driver=$2 run+=-$2 rust=false options+=("$1" "$2") && shift ;;
            --jdk)
                if [[ $2 =~ ^[0-9]+$ ]]; then home=$(find_jdk "$2"); else home=$(from_caller "$2"); fi
                [[ -x $home/bin/java ]] || fail "$home is not a JDK: it has no bin/java"
                test_java=$home/bin/java run+=-jdk rust=false && shift
                ;;
            --tags) rust=false long=true options+=("$1" "$2") && shift ;;
            --tests) rust=false long=true options+=("$2") && shift ;;
            --without | --jobs | --limit) options+=("$1" "$2") && shift ;;
            --long) long=true ;;
            --check-jni) run+=-jni rust=false options+=("$1") ;;
            --checked) run+=-checked rust=false options+=("$1") ;;
            --update-skips) rust=false options+=("$1") ;;
            --require-skips) options+=("$1") ;;
            *) usage_error "test has no option \"$1\"" ;;
        esac
        shift
    done
    $long || options+=(--quick)

    local results=build/test-results/$run status=0
    rm -rf "$results"
    mkdir -p "$results"
    run_gradle --quiet suiteArguments
    need_test_driver "$driver"
    if $rust; then run_rust_tests "$results/cargo.log" $long || status=1; fi
    "$test_java" @build/suite.args --logs "$results" "${options[@]}" || status=1
    if $rust; then echo "With the Rust tests: $(totals "$results")"; fi
    return $status
}

build_bundle() {
    need_opencl_headers
    need_spirv_assembler
    run_gradle --quiet benchBundle
    say "wrote build/ochre-bench.tar.gz"
}

record_coverage() {
    [[ $# == 1 || ($# == 3 && $2 == --driver) ]] || usage_error "coverage takes a name, and optionally a driver"
    need_test_driver "${3:-}"
    run_gradle coverage "-Pargs=$1"
}

check_api() {
    case $* in
        '') run_gradle -Prun=api testPackaging --tests '*ApiTest' ;;
        --update) run_gradle --quiet updateApi ;;
        *) usage_error "api has one option, --update" ;;
    esac
}

# totals FOLDER: adds up the cargo logs, the runner's totals and Gradle's reports below it.
totals() {
    find "$1" \( -name cargo.log -o -name totals.txt -o -name 'TEST-*.xml' \) -exec cat {} + | awk '
        function count(name) { return match($0, " " name "=\"[0-9]+") ? substr($0, RSTART + length(name) + 3) + 0 : 0 }
        /^test result:/ { passed += $4; failed += $6; skipped += $8 }
        # A Rust test program that a signal ends, or that does not compile, has no result.
        /process didn.t exit successfully.*signal|^error: could not compile/ { failed += 1 }
        /^[0-9]+ passed, [0-9]+ failed, [0-9]+ skipped$/ { passed += $1; failed += $3; skipped += $5 }
        /^<testsuite / {
            bad = count("failures") + count("errors")
            passed += count("tests") - bad - count("skipped"); failed += bad; skipped += count("skipped")
        }
        END { printf "%d passed, %d failed, %d skipped\n", passed, failed, skipped }'
}

format() {
    local file crate java_files=''
    if (($# == 0)); then
        for crate in "${crates[@]}"; do cargo fmt --manifest-path "$crate"; done
        run_gradle --quiet format
        return
    fi
    for file in "$@"; do
        file=$(from_caller "$file")
        case $file in
            *.java) java_files+=$file$'\n' ;;
            *.rs) rustfmt --edition 2024 "$file" ;;
            *) fail "$file is neither Java nor Rust" ;;
        esac
    done
    [[ -z $java_files ]] || run_gradle --quiet format "-Pfiles=$java_files"
}

lint() {
    local crate status=0
    for crate in "${crates[@]}"; do
        cargo fmt --manifest-path "$crate" --check || status=1
        cargo clippy --quiet --manifest-path "$crate" --target-dir "${CARGO_TARGET_DIR:-target}" --all-targets \
            -- -D warnings || status=1
    done
    need_program shellcheck
    git ls-files -z dev .ci/run '*.sh' ':!gradle/dev' | xargs -0 shellcheck --external-sources --check-sourced || status=1
    need_program actionlint
    actionlint || status=1
    run_gradle --continue lint || status=1
    return $status
}
