<?xml version="1.0" encoding="UTF-8"?>
<!-- WildFly: every bean gets its messages from Weft's adapter. -->
<jboss xmlns="http://www.jboss.com/xml/ns/javaee" xmlns:ee="http://java.sun.com/xml/ns/javaee"
    xmlns:mdb="urn:resource-adapter-binding" version="3.1" impl-version="2.0">
  <ee:assembly-descriptor>
    <mdb:resource-adapter-binding>
      <ee:ejb-name>*</ee:ejb-name>
      <mdb:resource-adapter-name>weft-ra.rar</mdb:resource-adapter-name>
    </mdb:resource-adapter-binding>
  </ee:assembly-descriptor>
</jboss>
