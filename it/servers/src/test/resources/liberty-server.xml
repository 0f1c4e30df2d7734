<?xml version="1.0" encoding="UTF-8"?>
<server>
  <featureManager>
    <feature>cdi-4.0</feature>
    <feature>connectors-2.1</feature>
    <feature>enterpriseBeansLite-4.0</feature>
    <feature>jdbc-4.2</feature>
    <feature>jndi-1.0</feature>
    <feature>localConnector-1.0</feature>
    <feature>mdb-4.0</feature>
    <feature>messaging-3.1</feature>
    <feature>servlet-6.0</feature>
  </featureManager>

  <httpEndpoint id="defaultHttpEndpoint" host="127.0.0.1" httpPort="${http}" httpsPort="-1"/>

  <library id="global">
    <file name="${h2}"/>
  </library>

  <resourceAdapter id="weft-ra" location="${files}/weft-ra.rar" autoStart="true"/>
  <webApplication location="${files}/weft-mdb.war"/>

  <jmsActivationSpec id="weft-mdb/OrderBean">
    <properties.weft-ra/>
  </jmsActivationSpec>
  <jmsActivationSpec id="scenarios/SaleBean">
    <properties.weft-ra/>
  </jmsActivationSpec>
  <jmsActivationSpec id="scenarios/NewsBean">
    <properties.weft-ra/>
  </jmsActivationSpec>
</server>
