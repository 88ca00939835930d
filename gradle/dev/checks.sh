# shellcheck shell=bash
# Tests, linters and formatters.

crates=(Cargo.toml gradle/header-check/Cargo.toml)

# need_test_driver NAME: an empty name stands for the default device.
need_test_driver() {
    if [[ -n $1 ]]; then use_driver "$1"; else need_device; fi
    # Drivers that take SPIR-V are tested on input from this assembler.
    if [[ -x $tools/pocl7/bin/spirv-as ]]; then
        PATH=$PATH:$tools/pocl7/bin
    elif [[ $1 == intel ]]; then
        need_program spirv-as spirv-tools
    fi
}

run_tests() {
    local driver='' run=default whole=true status=0 home summary options=() tasks=(test testJni)
    while (($#)); do
        (($# >= 2)) || usage_error "test: \"$1\" is not an option with a value"
        case $1 in
            --driver) driver=$2 run+=-$2 ;;
            --jdk)
                if [[ $2 =~ ^[0-9]+$ ]]; then home=$(find_jdk "$2"); else home=$(from_caller "$2"); fi
                [[ -x $home/bin/java ]] || fail "$home is not a JDK: it has no bin/java"
                options+=("-PtestJdk=$home") run+=-jdk whole=false
                ;;
            --tags) options+=("-Ptags=$2") whole=false ;;
            --tests) tasks=(test --tests "$2") whole=false ;;
            *) usage_error "test has no option \"$1\"" ;;
        esac
        shift 2
    done
    need_test_driver "$driver"

    local results=build/test-results/$run
    rm -rf "$results"
    mkdir -p "$results"
    if $whole; then
        cargo test --no-fail-fast 2>&1 | tee "$results/cargo.log" || status=1
    fi
    options+=("-Prun=$run")
    run_gradle --continue "${options[@]}" "${tasks[@]}" || status=1
    summary=$(totals "$results")
    echo "Tests: $summary"
    [[ $summary != '0 passed, 0 failed'* ]] || fail "no test ran"
    return $status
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

# totals FOLDER: adds up the cargo logs and JUnit reports below it.
totals() {
    find "$1" \( -name cargo.log -o -name 'TEST-*.xml' \) -exec grep -ahE '^(test result:|<testsuite )' {} + | awk '
        function count(name) { return match($0, " " name "=\"[0-9]+") ? substr($0, RSTART + length(name) + 3) + 0 : 0 }
        /^test result:/ { passed += $4; failed += $6; skipped += $8 }
        /^<testsuite / {
            bad = count("failures") + count("errors")
            passed += count("tests") - bad - count("skipped"); failed += bad; skipped += count("skipped")
        }
        END { printf "%d passed, %d failed, %d skipped\n", passed, failed, skipped }' || true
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
