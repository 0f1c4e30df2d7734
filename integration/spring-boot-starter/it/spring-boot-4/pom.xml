<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.weft</groupId>
    <artifactId>weft-spring-it</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>weft-spring-it-boot-4</artifactId>
  <name>Weft Spring tests on Boot 4</name>
  <description>The parent's tests, on Spring Boot 4.</description>

  <build>
    <testSourceDirectory>${project.basedir}/../src/test/java</testSourceDirectory>
  </build>
</project>
