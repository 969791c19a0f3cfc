<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.jbtl</groupId>
    <artifactId>jbtl-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>mpi-engine</artifactId>
  <description>The message layer under the MPI APIs: progress, matching, protocols, collectives, windows and files</description>

  <properties>
    <!-- ScaleTest weighs the heap, so a collection must leave no dead space in it. -->
    <test.jvm.flags>-XX:+UseSerialGC -XX:MarkSweepAlwaysCompactCount=1</test.jvm.flags>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.jbtl</groupId>
      <artifactId>btl-core</artifactId>
    </dependency>
    <dependency>
      <groupId>org.jbtl</groupId>
      <artifactId>launch</artifactId>
    </dependency>
    <dependency>
      <groupId>org.jbtl</groupId>
      <artifactId>btl-xpmem</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.jbtl</groupId>
      <artifactId>btl-tcp</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.jbtl</groupId>
      <artifactId>btl-testkit</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
