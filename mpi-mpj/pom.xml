<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.jbtl</groupId>
    <artifactId>jbtl-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>mpi-mpj</artifactId>
  <description>Package mpi, compatible with mpiJava 1.2 and MPJ Express 0.44</description>

  <dependencies>
    <dependency>
      <groupId>org.jbtl</groupId>
      <artifactId>mpi-engine</artifactId>
    </dependency>
    <dependency>
      <groupId>org.jbtl</groupId>
      <artifactId>btl-xpmem</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>org.jbtl</groupId>
      <artifactId>btl-tcp</artifactId>
      <scope>runtime</scope>
    </dependency>
  </dependencies>
</project>
