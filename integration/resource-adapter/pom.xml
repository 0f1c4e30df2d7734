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

  <artifactId>weft-ra</artifactId>
  <name>Weft resource adapter</name>
  <description>Weft for Jakarta EE servers. The artifact of type rar is the one to deploy.</description>

  <properties>
    <module.name>io.weft.ra</module.name>
    <javadoc.sources>io/weft/ra/*.java</javadoc.sources>
    <!-- For ra.xml, which the adapter for javax.jms shares. -->
    <connector.packages>jakarta</connector.packages>
    <connector.namespace>https://jakarta.ee/xml/ns/jakartaee</connector.namespace>
    <connector.schema>connector_2_1.xsd</connector.schema>
    <connector.version>2.1</connector.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.weft</groupId>
      <artifactId>weft-jms</artifactId>
    </dependency>
    <dependency>
      <groupId>jakarta.resource</groupId>
      <artifactId>jakarta.resource-api</artifactId>
      <version>2.1.0</version>
      <scope>provided</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <id>native-stubs</id>
            <phase>generate-resources</phase>
            <goals>
              <goal>copy-dependencies</goal>
            </goals>
            <configuration>
              <includeArtifactIds>jffi</includeArtifactIds>
              <includeClassifiers>native</includeClassifiers>
              <stripVersion>true</stripVersion>
              <outputDirectory>${project.build.outputDirectory}/io/weft/ra/connect</outputDirectory>
            </configuration>
          </execution>
        </executions>
      </plugin>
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
              <!-- Servers name an adapter after its file. -->
              <finalName>weft-ra</finalName>
              <appendAssemblyId>false</appendAssemblyId>
              <descriptors>
                <descriptor>src/assembly/rar.xml</descriptor>
              </descriptors>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
