<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.paddock</groupId>
    <artifactId>paddock</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>paddock-cli</artifactId>

  <dependencies>
    <dependency>
      <groupId>dev.paddock</groupId>
      <artifactId>paddock-core</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.paddock</groupId>
      <artifactId>paddock-runner-image</artifactId>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
      <version>4.7.7</version>
    </dependency>
  </dependencies>
</project>
