# shellcheck shell=bash
# The files of a release.

version=$(sed -n 's|.*<revision>\(.*\)</revision>|\1|p' pom.xml)

# Helm and readers need the number written out.
check_version() {
  (($(grep -cFx -e "version: $version" -e "appVersion: $version" helm/paddock/Chart.yaml) == 2)) ||
    fail "version and appVersion in helm/paddock/Chart.yaml must be $version, as in pom.xml"
  grep -qFx "## $version" CHANGELOG.md || fail "CHANGELOG.md has no section for $version"
}

package() {
  local out=$work/dist
  heading "Packaging Paddock $version"
  check_version
  need_java
  need zig helm jq
  need_toolbox
  rm -rf dist "$out"
  mkdir "$out"
  step "Building the shell" build_shell
  step "Building the operator and the CLI" maven --quiet -Dquick -DskipTests --projects operator,cli --also-make \
    clean package cyclonedx:makeBom
  step "Writing the chart" helm package helm/paddock --destination "$out"
  step "Writing the CLI" package_cli
  step "Writing the images and their SBOMs" package_images
  (cd "$out" && sha256sum paddock-* >SHA256SUMS)
  mv "$out" dist
  (echo && du -h dist/*) | indent
  cat <<END

To push the images, and get the command that installs them:
  tar -xzf dist/paddock-cli-$version.tar.gz
  paddock/bin/paddock push dist registry.example.com/paddock
END
}

# With the manual and all that it refers to, so that nobody needs the checkout.
package_cli() {
  local stage=$work/stage
  rm -rf "$stage"
  mkdir "$stage"
  cp -r cli/target/paddock "$stage"
  cp "$PADDOCK_SHELL" "$stage/paddock/bin"
  cp -r runner-image/profiles docs examples policies LICENSE ./*.md "$stage/paddock"
  tar --directory "$stage" --create --sort=name --owner=0 --group=0 --numeric-owner --mode=a+rX,go-w --mtime=@1 \
    --exclude=__pycache__ paddock | gzip --no-name >"$out/paddock-cli-$version.tar.gz"
  rm -r "$stage"
}

package_images() {
  package_java_image operator OperatorImage operator/target/quarkus-app
  package_java_image cli CliImage cli/target/paddock
  paddock runner build toolbox --output "$out/paddock-toolbox-$version.oci.tar" --sbom "$out/paddock-toolbox-$version.cdx.json"
}

# package_java_image MODULE BUILDER FOLDER: its SBOM is Maven's list of libraries, with what the image has under them.
package_java_image() {
  java -cp 'cli/target/paddock/lib/*' "dev.paddock.image.$2" "$3" --output "$out/paddock-$1-$version.oci.tar" "$work/system.cdx.json"
  jq --slurpfile system "$work/system.cdx.json" '$system[0] as $under
    | .components += [$under.metadata.component | {type: "platform", name: "openjdk", version}] + $under.components' \
    "$1/target/bom.json" >"$out/paddock-$1-$version.cdx.json"
}
