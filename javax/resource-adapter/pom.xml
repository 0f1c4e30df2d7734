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

  <artifactId>weft-ra-javax</artifactId>
  <name>Weft resource adapter for javax.jms</name>
  <description>Weft for Java EE 8 servers. The artifact of type rar is the one to deploy.</description>

  <properties>
    <module.name>io.weft.ra.javax</module.name>
    <javax.original>weft-ra</javax.original>
    <connector.packages>javax</connector.packages>
    <connector.namespace>http://xmlns.jcp.org/xml/ns/javaee</connector.namespace>
    <connector.schema>connector_1_7.xsd</connector.schema>
    <connector.version>1.7</connector.version>
  </properties>

  <dependencies>
    <!-- Only so that it is built first. -->
    <dependency>
      <groupId>io.weft</groupId>
      <artifactId>weft-ra</artifactId>
      <version>${project.version}</version>
      <scope>provided</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>io.weft</groupId>
      <artifactId>weft-jms-javax</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-assembly-plugin</artifactId>
        <version>3.8.0</version>
        <executions>
          <execution>
            <id>rar</id>
            <phase>package</phase>
            <goals>
              <goal>single</goal>
            </goals>
            <configuration>
              <finalName>weft-ra-javax</finalName>
              <appendAssemblyId>false</appendAssemblyId>
              <descriptors>
                <descriptor>../../integration/resource-adapter/src/assembly/rar.xml</descriptor>
              </descriptors>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
