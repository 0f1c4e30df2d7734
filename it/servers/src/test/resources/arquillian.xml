<?xml version="1.0" encoding="UTF-8"?>
<!-- The build and each server's test fill in the placeholders. -->
<arquillian xmlns="http://jboss.org/schema/arquillian">
  <container qualifier="wildfly" mode="manual">
    <configuration>
      <property name="jbossHome">${weft.test.wildfly}</property>
      <property name="serverConfig">standalone-full.xml</property>
      <property name="managementPort">${weft.test.management}</property>
      <property name="javaVmArguments">${weft.test.jvm}</property>
      <property name="startupTimeoutInSeconds">150</property>
    </configuration>
  </container>

  <container qualifier="payara">
    <configuration>
      <property name="microJar">${weft.test.files}/payara-micro.jar</property>
      <!-- False would open a cluster port on every interface; the options turn clustering off. -->
      <property name="clusterEnabled">true</property>
      <property name="randomHttpPort">false</property>
      <property name="autoBindHttp">false</property>
      <property name="cmdOptions">${weft.test.jvm}</property>
      <property name="extraMicroOptions">${weft.test.options}</property>
    </configuration>
  </container>

  <container qualifier="liberty">
    <configuration>
      <property name="wlpHome">${weft.test.files}/wlp</property>
      <property name="usrDir">${weft.test.run}</property>
      <property name="httpPort">${weft.test.http}</property>
      <property name="javaVmArguments">${weft.test.jvm}</property>
      <property name="serverStartTimeout">150</property>
      <property name="appDeployTimeout">150</property>
    </configuration>
  </container>
</arquillian>
