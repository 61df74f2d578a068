<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.paddock</groupId>
    <artifactId>paddock</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>paddock-cli</artifactId>

  <properties>
    <!-- picocli sets the annotated fields. -->
    <errorprone.flags>-Xplugin:ErrorProne -XepOpt:NullAway:ExcludedFieldAnnotations=picocli.CommandLine.Spec,picocli.CommandLine.Option,picocli.CommandLine.Parameters,picocli.CommandLine.ArgGroup,picocli.CommandLine.Mixin,picocli.CommandLine.ParentCommand</errorprone.flags>
  </properties>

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
    <dependency>
      <groupId>com.squareup.okhttp3</groupId>
      <artifactId>okhttp-jvm</artifactId>
      <version>5.5.1</version>
    </dependency>
    <dependency>
      <groupId>org.yaml</groupId>
      <artifactId>snakeyaml</artifactId>
      <version>2.7</version>
    </dependency>
    <dependency>
      <groupId>dev.paddock</groupId>
      <artifactId>paddock-core</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <archive>
            <manifest>
              <mainClass>dev.paddock.cli.Paddock</mainClass>
              <addClasspath>true</addClasspath>
              <addDefaultImplementationEntries>true</addDefaultImplementationEntries>
            </manifest>
          </archive>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-assembly-plugin</artifactId>
        <version>3.8.0</version>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>single</goal>
            </goals>
            <configuration>
              <descriptors>src/main/assembly/assembly.xml</descriptors>
              <finalName>paddock</finalName>
              <appendAssemblyId>false</appendAssemblyId>
              <attach>false</attach>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
