<?xml version="1.0" encoding="UTF-8"?>
<!-- As it would be written for ActiveMQ Classic, but for the names of three classes. -->
<beans xmlns="http://www.springframework.org/schema/beans" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://www.springframework.org/schema/beans http://www.springframework.org/schema/beans/spring-beans.xsd">
  <bean id="factory" class="io.weft.jms.WeftConnectionFactory">
    <property name="brokerURL" value="vm://xml"/>
    <property name="userName" value="shop"/>
    <property name="password" value="secret"/>
    <property name="trustedPackages" value="io.weft.it.javax"/>
  </bean>
  <bean id="orders" class="io.weft.jms.WeftQueue">
    <constructor-arg value="orders"/>
  </bean>
  <bean id="news" class="io.weft.jms.WeftTopic">
    <constructor-arg value="news"/>
  </bean>

  <bean id="template" class="org.springframework.jms.core.JmsTemplate">
    <property name="connectionFactory" ref="factory"/>
    <property name="defaultDestination" ref="orders"/>
  </bean>
  <bean class="org.springframework.jms.listener.DefaultMessageListenerContainer">
    <property name="connectionFactory" ref="factory"/>
    <property name="destination" ref="orders"/>
    <property name="sessionTransacted" value="true"/>
    <property name="messageListener">
      <bean class="org.springframework.jms.listener.adapter.MessageListenerAdapter">
        <constructor-arg>
          <bean class="io.weft.it.javax.SpringXmlTest.Clerk"/>
        </constructor-arg>
        <property name="defaultResponseDestination" ref="news"/>
      </bean>
    </property>
  </bean>
</beans>
