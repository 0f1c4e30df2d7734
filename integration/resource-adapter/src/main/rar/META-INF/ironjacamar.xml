<?xml version="1.0" encoding="UTF-8"?>
<!-- For WildFly, which starts an adapter by itself only if it has this file. -->
<ironjacamar xmlns="http://www.ironjacamar.org/doc/schema">
  <transaction-support>XATransaction</transaction-support>
  <connection-definitions>
    <connection-definition class-name="io.weft.ra.WeftManagedConnectionFactory"
        jndi-name="java:/jms/WeftConnectionFactory" pool-name="Weft">
      <xa-pool>
        <max-pool-size>${weft.pool.maxConnections:64}</max-pool-size>
      </xa-pool>
      <security>
        <application/>
      </security>
      <validation>
        <validate-on-match>true</validate-on-match>
      </validation>
      <!-- WildFly recovers no pool that has no credentials for it. The adapter takes these for none. -->
      <recovery>
        <recover-credential>
          <user-name>weft-no-login</user-name>
          <password>weft-no-login</password>
        </recover-credential>
      </recovery>
    </connection-definition>
  </connection-definitions>
</ironjacamar>
