<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.jbtl</groupId>
    <artifactId>jbtl-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>mpi</artifactId>
  <description>Package mpi, compatible with Open MPI's Java bindings</description>

  <properties>
    <!-- One test holds two arrays of 2.4 GB. -->
    <test.jvm.flags>-XX:+UseSerialGC -Xmx8g</test.jvm.flags>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.jbtl</groupId>
      <artifactId>btl-core</artifactId>
    </dependency>
    <dependency>
      <groupId>org.jbtl</groupId>
      <artifactId>mpi-engine</artifactId>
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
      <artifactId>btl-pcie</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.jbtl</groupId>
      <artifactId>btl-efa</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.jbtl</groupId>
      <artifactId>btl-testkit</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <!-- For system-tests, which runs the MPI suites on every transport. -->
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <executions>
          <execution>
            <goals>
              <goal>test-jar</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
