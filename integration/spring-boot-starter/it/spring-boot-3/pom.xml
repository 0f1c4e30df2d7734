<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.weft</groupId>
    <artifactId>weft-spring-it</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>weft-spring-it-boot-3</artifactId>
  <name>Weft Spring tests on Boot 3</name>
  <description>The parent's tests, on Spring Boot 3.</description>

  <properties>
    <spring-boot.version>${spring-boot-3.version}</spring-boot.version>
    <camel.version>4.17.0</camel.version>
    <artemis.group>org.apache.activemq</artemis.group>
  </properties>

  <build>
    <testSourceDirectory>${project.basedir}/../src/test/java</testSourceDirectory>
  </build>
</project>
