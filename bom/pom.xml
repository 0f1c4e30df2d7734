<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.weft</groupId>
    <artifactId>weft-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>weft-bom</artifactId>
  <packaging>pom</packaging>
  <name>Weft bill of materials</name>
  <description>The versions of Weft's own artifacts.</description>

  <properties>
    <unpublished>false</unpublished>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>io.weft</groupId>
        <artifactId>weft-jms</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.weft</groupId>
        <artifactId>weft-core</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.weft</groupId>
        <artifactId>weft-client</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.weft</groupId>
        <artifactId>weft-node</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.weft</groupId>
        <artifactId>weft-replication</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.weft</groupId>
        <artifactId>weft-transport-fallback</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.weft</groupId>
        <artifactId>weft-transport-rdma</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.weft</groupId>
        <artifactId>weft-cli</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.weft</groupId>
        <artifactId>weft-spring-boot-starter</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.weft</groupId>
        <artifactId>weft-ra</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.weft</groupId>
        <artifactId>weft-ra</artifactId>
        <version>${project.version}</version>
        <type>rar</type>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <plugins>
      <!-- Installed without its parent, whose choice of other libraries' versions is not for applications. -->
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>flatten-maven-plugin</artifactId>
        <version>1.8.0</version>
        <configuration>
          <outputDirectory>${project.build.directory}</outputDirectory>
          <flattenedPomFilename>weft-bom.pom</flattenedPomFilename>
          <updatePomFile>true</updatePomFile>
          <pomElements>
            <name>keep</name>
            <description>keep</description>
            <dependencyManagement>interpolate</dependencyManagement>
            <dependencies>remove</dependencies>
            <profiles>remove</profiles>
            <repositories>remove</repositories>
          </pomElements>
        </configuration>
        <executions>
          <execution>
            <phase>process-resources</phase>
            <goals>
              <goal>flatten</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
