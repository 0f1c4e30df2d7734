<?xml version="1.0" encoding="UTF-8"?>
<!-- WildFly: exported, so that the definitions in every module find the adapter's classes. -->
<jboss-deployment-structure>
  <deployment>
    <dependencies>
      <module name="deployment.weft-ra.rar" export="true"/>
    </dependencies>
  </deployment>
</jboss-deployment-structure>
