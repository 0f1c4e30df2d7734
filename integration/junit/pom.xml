<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.weft</groupId>
    <artifactId>weft-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>weft-junit</artifactId>
  <name>Weft JUnit extension</name>
  <description>Gives each JUnit 5 test an empty embedded node.</description>

  <properties>
    <module.name>io.weft.junit</module.name>
  </properties>

  <dependencies>
    <!-- The application brings this one or weft-jms-javax, and its own version of JUnit. -->
    <dependency>
      <groupId>io.weft</groupId>
      <artifactId>weft-jms</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter-api</artifactId>
      <scope>provided</scope>
    </dependency>
  </dependencies>
</project>
