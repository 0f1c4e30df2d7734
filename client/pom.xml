<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.weft</groupId>
    <artifactId>weft-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>weft-client</artifactId>
  <name>Weft client</name>
  <description>A client's connections, sessions and transactions, below the Jakarta Messaging API.</description>

  <properties>
    <module.name>io.weft.client</module.name>
    <javadoc.sources>**/package-info.java,io/weft/*/*.java</javadoc.sources>
    <argLine/>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.weft</groupId>
      <artifactId>weft-core</artifactId>
    </dependency>
  </dependencies>

  <profiles>
    <!-- A build that compiles no tests, as that of ./weft, makes no jar of them. -->
    <profile>
      <id>tests</id>
      <activation>
        <property>
          <name>!maven.test.skip</name>
        </property>
      </activation>
      <dependencies>
        <dependency>
          <groupId>io.weft</groupId>
          <artifactId>weft-core</artifactId>
          <version>${project.version}</version>
          <type>test-jar</type>
          <scope>test</scope>
        </dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
