<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <!-- No parent: importing this must not pin the versions of libraries that only our build uses. -->
  <groupId>org.jbtl</groupId>
  <artifactId>jbtl-bom</artifactId>
  <version>0.1.0</version>
  <packaging>pom</packaging>
  <description>The versions of jbtl's artifacts that belong together</description>

  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0</url>
    </license>
  </licenses>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>org.jbtl</groupId>
        <artifactId>jbtl</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>org.jbtl</groupId>
        <artifactId>jbtl-all</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>org.jbtl</groupId>
        <artifactId>mpool</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>org.jbtl</groupId>
        <artifactId>btl-core</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>org.jbtl</groupId>
        <artifactId>launch</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>org.jbtl</groupId>
        <artifactId>btl-testkit</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>org.jbtl</groupId>
        <artifactId>btl-xpmem</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>org.jbtl</groupId>
        <artifactId>btl-tcp</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>org.jbtl</groupId>
        <artifactId>btl-efa</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>org.jbtl</groupId>
        <artifactId>btl-pcie</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>org.jbtl</groupId>
        <artifactId>mpi</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>org.jbtl</groupId>
        <artifactId>ompi-bridge</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>
</project>
