<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.paddock</groupId>
    <artifactId>paddock</artifactId>
    <version>${revision}</version>
  </parent>
  <artifactId>paddock-runner-image</artifactId>

  <dependencies>
    <dependency>
      <groupId>dev.paddock</groupId>
      <artifactId>paddock-core</artifactId>
    </dependency>
    <dependency>
      <groupId>com.google.cloud.tools</groupId>
      <artifactId>jib-core</artifactId>
      <version>0.28.1</version>
    </dependency>
    <dependency>
      <groupId>org.apache.commons</groupId>
      <artifactId>commons-compress</artifactId>
      <version>1.28.0</version>
    </dependency>
    <dependency>
      <groupId>com.google.guava</groupId>
      <artifactId>guava</artifactId>
      <version>33.8.0-jre</version>
    </dependency>
    <dependency>
      <groupId>net.fornwall</groupId>
      <artifactId>jelf</artifactId>
      <version>0.12.0</version>
    </dependency>
  </dependencies>

  <build>
    <resources>
      <resource>
        <directory>profiles</directory>
        <targetPath>dev/paddock/image/profiles</targetPath>
      </resource>
      <resource>
        <directory>src/main/resources</directory>
      </resource>
    </resources>
  </build>
</project>
