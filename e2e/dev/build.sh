# shellcheck shell=bash
# Building, and every check that needs no cluster.

maven() { mvn --batch-mode --no-transfer-progress "$@"; }

build() {
  step "Building the shell" build_shell
  step "Building the operator and the CLI" maven --quiet -Dquick -DskipTests --projects operator,cli --also-make package
}

build_shell() { (cd shell && zig build); }

check() {
  step "Linting scripts, the chart and workflows" lint
  step "Building and testing the shell" check_shell
  heading "Java: format, static checks and unit tests"
  maven verify
}

lint() {
  shellcheck --external-sources --check-sourced dev .ci/run e2e/cluster/forward.sh e2e/dev/serve.sh cli/src/main/assembly/paddock examples/vendors/install.sh
  (cd e2e/cluster/local && shellcheck --external-sources ./*.sh)
  helm lint --strict helm/paddock --set image.repository=registry.example.com/paddock \
    --set "image.digest=sha256:$(printf '%064d' 0)"
  check_version
  actionlint examples/ci/*.y*ml .github/workflows/*.yaml
}

check_shell() (
  cd shell || exit
  zig fmt --check build.zig src
  zig build
  zig build test --summary all
)

# suite CLASSES [MAVEN-OPTION...]: runs classes of the e2e module that a plain build leaves out.
suite() { maven -Dquick --projects e2e "-Dtest=$1" "${@:2}" test; }
