<?xml version="1.0" encoding="UTF-8"?>
<!-- The adapter for javax.jms is assembled by this file too. -->
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>rar</id>
  <formats>
    <format>rar</format>
  </formats>
  <includeBaseDirectory>false</includeBaseDirectory>
  <files>
    <file>
      <source>../../integration/resource-adapter/src/main/rar/META-INF/ra.xml</source>
      <outputDirectory>META-INF</outputDirectory>
      <filtered>true</filtered>
    </file>
    <file>
      <source>../../integration/resource-adapter/src/main/rar/META-INF/ironjacamar.xml</source>
      <outputDirectory>META-INF</outputDirectory>
    </file>
    <file>
      <source>../../LICENSE</source>
      <outputDirectory>META-INF</outputDirectory>
    </file>
  </files>
  <dependencySets>
    <dependencySet>
      <scope>runtime</scope>
      <excludes>
        <!-- The server has its own. -->
        <exclude>${connector.packages}.jms:*</exclude>
        <!-- It is inside the adapter's jar: see StubLoader. -->
        <exclude>com.github.jnr:jffi:jar:native</exclude>
      </excludes>
    </dependencySet>
  </dependencySets>
</assembly>
