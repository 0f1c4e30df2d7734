<?xml version="1.0" encoding="UTF-8"?>
<!-- WildFly: the definitions need the adapter's classes. -->
<jboss-deployment-structure>
  <deployment>
    <dependencies>
      <module name="deployment.weft-ra.rar"/>
    </dependencies>
  </deployment>
</jboss-deployment-structure>
