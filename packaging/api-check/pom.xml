<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <!-- No part of the build: scripts/check-api runs a copy of it beside old.jar and new.jar. -->
  <groupId>org.jbtl</groupId>
  <artifactId>api-check</artifactId>
  <version>1</version>
  <packaging>pom</packaging>

  <build>
    <defaultGoal>japicmp:cmp</defaultGoal>
    <plugins>
      <plugin>
        <groupId>com.github.siom79.japicmp</groupId>
        <artifactId>japicmp-maven-plugin</artifactId>
        <version>0.26.5</version>
        <configuration>
          <oldVersion>
            <file>
              <path>${project.basedir}/old.jar</path>
            </file>
          </oldVersion>
          <newVersion>
            <file>
              <path>${project.basedir}/new.jar</path>
            </file>
          </newVersion>
          <parameter>
            <excludes>
              <exclude>*.internal</exclude>
              <exclude>*.internal.*</exclude>
            </excludes>
            <ignoreMissingClasses>true</ignoreMissingClasses>
            <skipPomModules>false</skipPomModules>
            <includeSynthetic>true</includeSynthetic>
            <onlyModified>true</onlyModified>
          </parameter>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
