# shellcheck shell=bash
# Tests, linters and formatters.

crates=(Cargo.toml gradle/header-check/Cargo.toml)

run_tests() {
    local driver='' run=default whole=true status=0 home options=() tasks=(test testJni)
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
    if [[ -n $driver ]]; then use_driver "$driver"; else need_device; fi

    local results=build/test-results/$run
    rm -rf "$results"
    mkdir -p "$results"
    if $whole; then
        cargo test --no-fail-fast 2>&1 | tee "$results/cargo.log" || status=1
    fi
    options+=("-Prun=$run")
    run_gradle --continue "${options[@]}" "${tasks[@]}" || status=1
    echo "Tests: $(totals "$results")"
    return $status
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
    run_gradle --continue lint || status=1
    return $status
}
