# A tag vVERSION becomes a GitHub release with the files of ./dev package. The signature on SHA256SUMS covers them all.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/ci.yaml

  package:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: ./.github/actions/toolchain
      - run: ./dev package
      - name: Hold the tag to the version
        run: |
          test -f "dist/paddock-${GITHUB_REF_NAME#v}.tgz" || { echo "$GITHUB_REF_NAME is not the version in pom.xml"; exit 1; }
          awk -v wanted="## ${GITHUB_REF_NAME#v}" '/^## / { inside = $0 == wanted; next } inside' CHANGELOG.md >notes.md
      - uses: actions/upload-artifact@v5
        with:
          name: release
          path: |
            dist
            notes.md

  # The only job that can sign or publish, and it runs none of the build's code.
  publish:
    needs: [test, package]
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: write
      id-token: write
    steps:
      - uses: actions/download-artifact@v6
        with:
          name: release
      - uses: sigstore/cosign-installer@v4.1.2
      - name: Sign, and verify as a user would
        working-directory: dist
        run: |
          sha256sum --check SHA256SUMS
          cosign sign-blob --yes --bundle SHA256SUMS.sigstore.json SHA256SUMS
          cosign verify-blob --bundle SHA256SUMS.sigstore.json SHA256SUMS \
            --certificate-identity "$GITHUB_SERVER_URL/$GITHUB_WORKFLOW_REF" \
            --certificate-oidc-issuer https://token.actions.githubusercontent.com
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$GITHUB_REF_NAME" dist/* --verify-tag --notes-file notes.md
