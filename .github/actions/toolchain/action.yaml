name: Toolchain
description: Installs Java, Maven and Node.js. ./dev fetches the rest through the runner's conda.
runs:
  using: composite
  steps:
    - uses: actions/setup-java@v6
      with:
        distribution: temurin
        java-version: "25"
    - uses: actions/setup-node@v6
      with:
        node-version: "26"
    # The runner's own Maven may be older than the build allows, so it only fetches the right one.
    - shell: bash
      working-directory: ${{ runner.temp }}
      env:
        MAVEN: 3.10.3
      run: |
        mvn --batch-mode --quiet dependency:copy -DoutputDirectory=. "-Dartifact=org.apache.maven:apache-maven:$MAVEN:tar.gz:bin"
        tar -xzf "apache-maven-$MAVEN-bin.tar.gz"
        echo "$PWD/apache-maven-$MAVEN/bin" >>"$GITHUB_PATH"
